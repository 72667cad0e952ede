/// Runs a parsed PTX kernel, one warp after another.
#pragma once

#include <span>

#include "device/sim/ptx_module.h"

namespace ks::sim {

struct GlobalBuffer {
  std::string_view name;
  std::span<std::byte> bytes;
};

struct Grid {
  int64_t blocks = 1;
  int64_t blockThreads = 1;
};

/// The kernel must have a 64-bit parameter for each of the buffers and then each of the integers.
/// Throws a Fault at the first access that is out of bounds or misaligned.
void runKernel(const Kernel& kernel, Grid grid, std::span<const GlobalBuffer> buffers,
               std::span<const int64_t> integers);

}  // namespace ks::sim
