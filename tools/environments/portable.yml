# What `./dev portable` links against and packs with. Its glibc is the oldest that the folder runs on.
channels:
  - conda-forge
dependencies:
  - sysroot_linux-64=2.28
  - patchelf
