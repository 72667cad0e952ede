#include "device/worker/kernel_module.h"

#include <algorithm>

#include <fmt/format.h>

#include "render/spirv/words.h"

namespace ks {

/// Schedules are made for NVIDIA's 32 lanes, so the nearest size comes first.
int64_t bestWarpThreads(const std::vector<int64_t>& offered) {
  for (const int64_t size : {32, 16, 64, 8, 4}) {
    if (std::ranges::contains(offered, size)) return size;
  }
  return 0;
}

void checkKernelModule(const Module& module, std::string_view device, KernelFeatures has) {
  const auto instructions = spirv::decode(module.words);
  if (!instructions) throw DriverFailure(instructions.error().message);
  const auto check = [&](spv::Capability capability, bool isOffered, std::string_view what) {
    const auto declares = [&](const spirv::Instruction& one) {
      return one.op == spv::Op::OpCapability && one.at<spv::Capability>(0) == capability;
    };
    if (isOffered || std::ranges::none_of(*instructions, declares)) return;
    throw DriverFailure(fmt::format("the kernel uses {}, but {} has none", what, device));
  };
  check(spv::Capability::Float64, has.float64, "f64");
  check(spv::Capability::Int64Atomics, has.int64Atomics, "64-bit atomics");
}

void checkArgumentCounts(const LaunchPlan& plan, std::string_view device, size_t mostBytes) {
  const size_t most = mostBytes / sizeof(int64_t);
  for (const Launch& launch : plan.launches) {
    const size_t count = launch.buffers.size() + launch.variables.size();
    if (count <= most) continue;
    throw DriverFailure(
        fmt::format("a kernel needs {} buffers and run-time sizes, but {} allows {}", count, device, most));
  }
}

std::string describeFloats(bool keepsDenormals, bool roundsCorrectly) {
  return fmt::format("{}{}", keepsDenormals ? "" : "; may flush denormals",
                     roundsCorrectly ? "" : "; may round fdiv and sqrt loosely");
}

}  // namespace ks
