#include "render/spirv/warps.h"

namespace ks::spirv {
namespace {

using enum spv::Op;

/// Shuffles of other types than u32 are optional, so a value travels in words.
Value fromOtherLane(Flavour& flavour, Value value, uint32_t mask) {
  Scalars& scalars = flavour.scalars();
  const DType dtype = value.dtype;
  if (dtype.bits() < 32) return scalars.cast(flavour.shuffleXor(scalars.cast(value, kU32), mask), dtype);
  if (dtype.bits() == 32)
    return scalars.bitcast(flavour.shuffleXor(scalars.bitcast(value, kU32), mask), dtype);

  Vectors& vectors = flavour.vectors();
  const DType pair = kU32.withLanes(2);
  const Value own{flavour.builder().compute(OpBitcast, vectors.type(pair), {value.id}), pair};
  const std::array halves{flavour.shuffleXor(vectors.lane(own, 0), mask),
                          flavour.shuffleXor(vectors.lane(own, 1), mask)};
  return scalars.compute(OpBitcast, dtype, {vectors.pack(halves).id});
}

/// A float `max` or `min` tells -0 from 0 by position, so both lanes put the lower one's value first.
Value combineInOrder(Flavour& flavour, Op combiner, Value own, Value other, uint32_t mask) {
  Scalars& scalars = flavour.scalars();
  const Value lane = flavour.builtIn(spv::BuiltIn::SubgroupLocalInvocationId);
  const Value bit = scalars.compute(OpBitwiseAnd, kU32, {lane.id, scalars.integer(kU32, mask).id});
  const Value isLower = scalars.test(OpIEqual, bit, scalars.zero(kU32));
  const Value first = scalars.select(isLower, own, other);
  return scalars.combine(combiner, first, scalars.select(isLower, other, own));
}

}  // namespace

/// A butterfly. SPIR-V's own reductions drop NaNs from a `max`, and leave the order of a sum to the driver.
Value reduceOverWarp(Flavour& flavour, Op combiner, Value value, int64_t lanes) {
  for (uint32_t mask = 1; mask < lanes; mask *= 2) {
    const Value other = fromOtherLane(flavour, value, mask);
    value = isCommutative(combiner, value.dtype.isFloat())
                ? flavour.scalars().combine(combiner, value, other)
                : combineInOrder(flavour, combiner, value, other, mask);
  }
  return value;
}

}  // namespace ks::spirv
