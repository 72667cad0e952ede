#include "device/vulkan/needs.h"

#include <algorithm>
#include <ranges>

namespace ks::vulkan {
namespace {

using enum spv::Op;

/// Those that list a built-in input about subgroups.
std::set<std::string> kernelsWithWarps(std::span<const spirv::Instruction> module) {
  std::vector<spirv::Id> inputs;
  for (const spirv::Instruction& one : module) {
    const bool isBuiltIn = one.op == OpDecorate && one.at<spv::Decoration>(1) == spv::Decoration::BuiltIn;
    if (isBuiltIn && spirv::isOfSubgroup(one.at<spv::BuiltIn>(2))) inputs.push_back(one.at(0));
  }
  std::set<std::string> kernels;
  for (const spirv::Instruction& one : module) {
    if (one.op != OpEntryPoint) continue;
    std::string name = one.textAt(2);
    const auto listed = one.operands | std::views::drop(3 + name.size() / 4);
    if (std::ranges::find_first_of(listed, inputs) != listed.end()) kernels.insert(std::move(name));
  }
  return kernels;
}

}  // namespace

Needs needsOf(std::span<const spirv::Instruction> module) {
  Needs needs{.kernelsWithWarps = kernelsWithWarps(module)};
  std::set<spirv::Id> sizeBlocks;
  for (const spirv::Instruction& instruction : module) {
    switch (instruction.op) {
      case OpCapability: needs.capabilities.insert(instruction.at<spv::Capability>(0)); break;
      case OpExecutionMode:
        if (instruction.at<spv::ExecutionMode>(1) == spv::ExecutionMode::SignedZeroInfNanPreserve) {
          needs.preservedWidths.insert(instruction.at(2));
        }
        break;
      case OpDecorate:
        if (instruction.at<spv::Decoration>(1) == spv::Decoration::Binding) {
          needs.bindings = std::max(needs.bindings, instruction.at(2) + 1);
        }
        break;
      case OpTypePointer:
        if (instruction.at<spv::StorageClass>(1) == spv::StorageClass::PushConstant) {
          sizeBlocks.insert(instruction.at(2));
        }
        break;
      case OpLoopMerge: needs.hasLoops = true; break;
      default: break;
    }
  }
  // The push constants are a struct of 64-bit sizes.
  for (const spirv::Instruction& instruction : module) {
    if (instruction.op != OpTypeStruct || !sizeBlocks.contains(instruction.at(0))) continue;
    const auto bytes = static_cast<uint32_t>((instruction.operands.size() - 1) * sizeof(int64_t));
    needs.pushConstantBytes = std::max(needs.pushConstantBytes, bytes);
  }
  return needs;
}

}  // namespace ks::vulkan
