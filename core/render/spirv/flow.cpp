#include "render/spirv/flow.h"

namespace ks::spirv {

using enum spv::Op;

Branch beginIf(Builder& builder, Value condition) {
  const Id body = builder.newId();
  const Branch branch{.header = builder.currentBlock(), .merge = builder.newId()};
  builder.emit(OpSelectionMerge, {branch.merge, spv::SelectionControlMask::MaskNone});
  builder.emit(OpBranchConditional, {condition.id, body, branch.merge});
  builder.beginBlock(body);
  return branch;
}

void endIf(Builder& builder, const Branch& branch) {
  builder.emit(OpBranch, {branch.merge});
  builder.beginBlock(branch.merge);
}

Loop beginLoop(Builder& builder, Scalars& scalars, Value start, Value end, Value step) {
  const Id before = builder.currentBlock();
  const Id body = builder.newId();
  Loop loop{.step = step.id,
            .next = builder.newId(),
            .header = builder.newId(),
            .latch = builder.newId(),
            .merge = builder.newId()};
  builder.emit(OpBranch, {loop.header});
  builder.beginBlock(loop.header);
  loop.counter = scalars.compute(OpPhi, start.dtype, {start.id, before, loop.next, loop.latch});
  const spv::Op less = start.dtype.isSigned() ? OpSLessThan : OpULessThan;
  const Value goesOn = scalars.compute(less, kBool, {loop.counter.id, end.id});
  builder.emit(OpLoopMerge, {loop.merge, loop.latch, spv::LoopControlMask::MaskNone});
  builder.emit(OpBranchConditional, {goesOn.id, body, loop.merge});
  builder.beginBlock(body);
  return loop;
}

void endLoop(Builder& builder, Scalars& scalars, const Loop& loop) {
  builder.emit(OpBranch, {loop.latch});
  builder.beginBlock(loop.latch);
  builder.emit(OpIAdd, {scalars.type(loop.counter.dtype), loop.next, loop.counter.id, loop.step});
  builder.emit(OpBranch, {loop.header});
  builder.beginBlock(loop.merge);
}

}  // namespace ks::spirv
