#include "device/vulkan/float_modes.h"

#include <ranges>

namespace ks::vulkan {
namespace {

bool roundsToNearest(const Adapter& adapter, uint32_t width) {
  const VkPhysicalDeviceVulkan12Properties& offered = adapter.properties12;
  return (width == 64 ? offered.shaderRoundingModeRTEFloat64 : offered.shaderRoundingModeRTEFloat32) ==
         VK_TRUE;
}

}  // namespace

bool keepsDenormals(const Adapter& adapter, uint32_t width) {
  const VkPhysicalDeviceVulkan12Properties& offered = adapter.properties12;
  return (width == 64 ? offered.shaderDenormPreserveFloat64 : offered.shaderDenormPreserveFloat32) == VK_TRUE;
}

std::vector<uint32_t> withFloatModes(std::span<const uint32_t> module, const Adapter& adapter) {
  using spv::Capability;
  using spv::ExecutionMode;
  const std::vector<spirv::Instruction> instructions = spirv::decode(module).value();
  std::set<Capability> capabilities;
  std::vector<uint32_t> rest;
  for (const spirv::Instruction& one : instructions) {
    spirv::encode(rest, one.op, {one.operands});
    // The renderer sets this mode for each width of float that a kernel has.
    if (one.op != spv::Op::OpExecutionMode ||
        one.at<ExecutionMode>(1) != ExecutionMode::SignedZeroInfNanPreserve)
      continue;
    const uint32_t width = one.at(2);
    const auto ask = [&](Capability capability, ExecutionMode mode) {
      capabilities.insert(capability);
      spirv::encode(rest, one.op, {one.at(0), mode, width});
    };
    if (keepsDenormals(adapter, width)) ask(Capability::DenormPreserve, ExecutionMode::DenormPreserve);
    if (roundsToNearest(adapter, width)) ask(Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE);
  }
  std::vector<uint32_t> words(std::from_range, module.first(spirv::kHeaderWords));
  for (const Capability capability : capabilities) spirv::encode(words, spv::Op::OpCapability, {capability});
  words.append_range(rest);
  return words;
}

}  // namespace ks::vulkan
