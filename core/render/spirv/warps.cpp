#include "render/spirv/warps.h"

namespace ks::spirv {
namespace {

using enum spv::Op;

/// Shuffles of other types than u32 are optional, so a value travels in words.
Value fromOtherLane(Flavour& flavour, Value value, OtherLane lane) {
  Scalars& scalars = flavour.scalars();
  const DType dtype = value.dtype;
  if (dtype.bits() < 32) return scalars.cast(flavour.shuffle(scalars.cast(value, kU32), lane), dtype);
  if (dtype.bits() == 32) return scalars.bitcast(flavour.shuffle(scalars.bitcast(value, kU32), lane), dtype);

  Vectors& vectors = flavour.vectors();
  const DType pair = kU32.withLanes(2);
  const Value own{flavour.builder().compute(OpBitcast, vectors.type(pair), {value.id}), pair};
  const std::array halves{flavour.shuffle(vectors.lane(own, 0), lane),
                          flavour.shuffle(vectors.lane(own, 1), lane)};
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

Value shuffleFrom(Flavour& flavour, Value value, Value lane, int64_t lanes) {
  Scalars& scalars = flavour.scalars();
  const Value number =
      scalars.compute(OpBitwiseAnd, kU32, {scalars.cast(lane, kU32).id, flavour.word(lanes - 1)});
  return fromOtherLane(flavour, value, {number});
}

/// A butterfly. SPIR-V's own reductions drop NaNs from a `max`, and leave the order of a sum to the driver.
Value reduceOverWarp(Flavour& flavour, Op combiner, Value value, int64_t lanes) {
  for (uint32_t mask = 1; mask < lanes; mask *= 2) {
    const Value other = fromOtherLane(flavour, value, {flavour.scalars().integer(kU32, mask), true});
    value = isCommutative(combiner, value.dtype.isFloat())
                ? flavour.scalars().combine(combiner, value, other)
                : combineInOrder(flavour, combiner, value, other, mask);
  }
  return value;
}

}  // namespace ks::spirv
