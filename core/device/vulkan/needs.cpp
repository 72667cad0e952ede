#include "device/vulkan/needs.h"

#include <algorithm>
#include <map>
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

std::set<spv::StorageClass> wideAtomicsOf(std::span<const spirv::Instruction> module) {
  std::set<spirv::Id> wideTypes;
  std::map<spirv::Id, spv::StorageClass> places;  // Of pointers to those, and of the pointers' types.
  std::set<spv::StorageClass> updated;
  for (const spirv::Instruction& one : module) {
    if (one.op == OpTypeInt && one.at(1) == 64) wideTypes.insert(one.at(0));
    if (one.op == OpTypePointer && wideTypes.contains(one.at(2)))
      places[one.at(0)] = one.at<spv::StorageClass>(1);
    if (one.op == OpAccessChain && places.contains(one.at(0))) places[one.at(1)] = places[one.at(0)];
    const bool updates = one.op >= OpAtomicExchange && one.op <= OpAtomicXor;
    if (updates && places.contains(one.at(2))) updated.insert(places[one.at(2)]);
  }
  return updated;
}

}  // namespace

Needs needsOf(std::span<const spirv::Instruction> module) {
  Needs needs{.wideAtomics = wideAtomicsOf(module), .kernelsWithWarps = kernelsWithWarps(module)};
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
