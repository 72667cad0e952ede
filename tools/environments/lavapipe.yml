# Mesa's Vulkan driver for the CPU, for tests. It stands apart because it needs an LLVM of its own.
channels:
  - conda-forge
dependencies:
  - mesa-lavapipe
