#include "render/spirv/shader.h"

namespace ks::spirv {

using enum spv::Op;
using spv::Decoration;
using spv::StorageClass;

Shader::Shader() {
  builder_.require(spv::Capability::Shader);
  builder_.add(Section::MemoryModel, OpMemoryModel,
               {spv::AddressingModel::Logical, spv::MemoryModel::GLSL450});
}

void Shader::beginEntryPoint(std::string_view symbol) {
  symbol_ = symbol;
  inputs_.clear();
  const Id result = builder_.type(OpTypeVoid);
  const Id signature = builder_.type(OpTypeFunction, {result});
  function_ = builder_.compute(OpFunction, result, {spv::FunctionControlMask::MaskNone, signature});
  name(function_, symbol);
  builder_.beginBlock(builder_.newId());
}

void Shader::endEntryPoint(uint32_t blockThreads) {
  builder_.emit(OpReturn);
  builder_.emit(OpFunctionEnd);

  Operands entryPoint{spv::ExecutionModel::GLCompute, function_, symbol_};
  for (const Id input : inputs_) entryPoint.append(input);
  builder_.add(Section::EntryPoints, OpEntryPoint, entryPoint);
  builder_.add(Section::ExecutionModes, OpExecutionMode,
               {function_, spv::ExecutionMode::LocalSize, blockThreads, 1U, 1U});
  // Unless it is told otherwise, a driver may assume that there is no NaN, no infinity and only one zero.
  for (const uint32_t width : scalars_.takeFloatWidths()) {
    builder_.require("SPV_KHR_float_controls");
    builder_.require(spv::Capability::SignedZeroInfNanPreserve);
    builder_.add(Section::ExecutionModes, OpExecutionMode,
                 {function_, spv::ExecutionMode::SignedZeroInfNanPreserve, width});
  }
  hasEntryPoint_ = true;
}

Id Shader::blockOf(DType element) {
  const Id elementType = scalars_.type(element);
  Id& block = blocks_[elementType];
  if (block != 0) return block;
  if (element.bits() == 8) {
    builder_.require("SPV_KHR_8bit_storage");
    builder_.require(spv::Capability::StorageBuffer8BitAccess);
  }
  if (element.bits() == 16) builder_.require(spv::Capability::StorageBuffer16BitAccess);

  const Id array = builder_.distinctType(OpTypeRuntimeArray, {elementType});
  builder_.decorate(array, {Decoration::ArrayStride, static_cast<uint32_t>(element.bytes())});
  block = builder_.distinctType(OpTypeStruct, {array});
  builder_.decorate(block, {Decoration::Block});
  builder_.add(Section::Decorations, OpMemberDecorate, {block, 0U, Decoration::Offset, 0U});
  name(block, element.name() + "_buffer");
  return block;
}

Id Shader::buffer(DType element, uint32_t binding, bool isWritten) {
  const Id variable = builder_.variable(StorageClass::StorageBuffer, blockOf(element));
  builder_.decorate(variable, {Decoration::DescriptorSet, 0U});
  builder_.decorate(variable, {Decoration::Binding, binding});
  if (!isWritten) builder_.decorate(variable, {Decoration::NonWritable});
  return variable;
}

Id Shader::pushConstants(uint32_t count) {
  Operands members;
  members.words.assign(count, scalars_.type(kI64));
  const Id block = builder_.distinctType(OpTypeStruct, members);
  builder_.decorate(block, {Decoration::Block});
  for (uint32_t member = 0; member < count; ++member) {
    const uint32_t offset = member * sizeof(int64_t);
    builder_.add(Section::Decorations, OpMemberDecorate, {block, member, Decoration::Offset, offset});
  }
  name(block, "Sizes");
  const Id variable = builder_.variable(StorageClass::PushConstant, block);
  name(variable, "sizes");
  return variable;
}

Value Shader::builtIn(spv::BuiltIn which) {
  const Id triple = builder_.type(OpTypeVector, {scalars_.type(kU32), 3U});
  Id& variable = builtIns_[which];
  if (variable == 0) {
    variable = builder_.variable(StorageClass::Input, triple);
    builder_.decorate(variable, {Decoration::BuiltIn, which});
  }
  inputs_.insert(variable);
  const Id all = builder_.compute(OpLoad, triple, {variable});
  return scalars_.compute(OpCompositeExtract, kU32, {all, 0U});
}

Binary Shader::finish() {
  // A program that returns its input needs no kernel, but a module needs an entry point.
  if (!hasEntryPoint_) {
    beginEntryPoint("nothing");
    endEntryPoint(1);
  }
  // The version of Vulkan 1.1, which is the first with storage buffers as a class of their own.
  return builder_.finish(1, 3);
}

}  // namespace ks::spirv
