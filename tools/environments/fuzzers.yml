# What `./dev fuzz parsers` compiles with: Clang, and its libFuzzer and sanitizers.
channels:
  - conda-forge
dependencies:
  - clangxx=22
  - compiler-rt=22
