/// Which NVIDIA architecture has which instruction, and from which version of PTX.
#pragma once

#include <string_view>

#include "ir/diagnostic.h"

namespace ks::ptx {

inline constexpr uint32_t kWarpLanes = 32;

struct Architecture {
  std::string_view name;
  int number = 0;   ///< 80 for sm_80. Each has the instructions of those with lower numbers.
  int version = 0;  ///< The oldest PTX that has it, as 70 for 7.0. An older version suits more drivers.
};

Result<Architecture> findArchitecture(std::string_view name);

/// The oldest version of PTX in which `architecture` has `opcode`, such as `cvt.rn.bf16.f32`.
Result<int> versionFor(std::string_view opcode, const Architecture& architecture);

}  // namespace ks::ptx
