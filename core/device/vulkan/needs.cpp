#include "device/vulkan/needs.h"

#include <algorithm>

namespace ks::vulkan {

Needs needsOf(std::span<const spirv::Instruction> module) {
  using enum spv::Op;
  Needs needs;
  std::set<spirv::Id> sizeBlocks;
  for (const spirv::Instruction& instruction : module) {
    switch (instruction.op) {
      case OpCapability: needs.capabilities.insert(instruction.at<spv::Capability>(0)); break;
      case OpExecutionMode:
        if (const auto mode = instruction.at<spv::ExecutionMode>(1); mode == spv::ExecutionMode::LocalSize) {
          needs.blockThreads = std::max(needs.blockThreads, instruction.at(2));
        } else if (mode == spv::ExecutionMode::SignedZeroInfNanPreserve) {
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
