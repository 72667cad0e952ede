/// What NVIDIA's assembler makes of PTX. Its registers are virtual, so only the assembler knows the cost.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "ir/diagnostic.h"
#include "render/code.h"

namespace ks {

/// All but `sharedBytes` are for one thread.
struct KernelResources {
  std::string entry;
  int64_t registers = 0;
  int64_t spillStoreBytes = 0;
  int64_t spillLoadBytes = 0;
  int64_t stackBytes = 0;  ///< Local arrays, and the room for spills.
  int64_t sharedBytes = 0;
};

/// In the order of `Code::entries`, or empty if there is no `ptxas` on PATH. It can take seconds.
Result<std::vector<KernelResources>> askPtxas(const Code& code, std::string_view target,
                                              const std::stop_token& stop = {});

/// "40 registers, no spills, 4096 bytes of shared memory".
std::string summarise(const KernelResources& resources);

}  // namespace ks
