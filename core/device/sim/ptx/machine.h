/// Runs a parsed PTX kernel, one block after another.
#pragma once

#include <span>

#include "device/sim/ptx/module.h"
#include "device/worker/counts.h"

namespace ks::sim {

struct GlobalBuffer {
  std::string_view name;
  std::span<std::byte> bytes;
};

/// The kernel must have a parameter for each of the buffers and then each of the integers.
struct KernelLaunch {
  int64_t blocks = 1;
  int64_t blockThreads = 1;
  std::vector<GlobalBuffer> buffers;
  std::vector<int64_t> integers;
  bool countsAccesses = false;  ///< Which takes longer.
};

/// Throws a Fault at the first thing that PTX leaves undefined and the simulator can see.
KernelCounts runKernel(const Kernel& kernel, const KernelLaunch& launch);

}  // namespace ks::sim
