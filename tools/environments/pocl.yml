# PoCL, an OpenCL driver for the CPU, for tests. It stands apart because it needs an LLVM of its own.
channels:
  - conda-forge
dependencies:
  - pocl-cpu
