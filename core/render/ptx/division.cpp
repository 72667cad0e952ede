// x / d is the high part of x * m, for an m just above 2^k / d. With 2^(s - 1) < d < 2^s, m is less than 1
// too large, so the product stays below the next quotient as long as x <= 2^(k - s).
#include "render/ptx/division.h"

#include <bit>

namespace ks::ptx {
namespace {

using Wide = unsigned __int128;

Value reciprocal(Type type, int k, uint64_t divisor) {
  // Without its top bit, if it has one more than the type.
  const auto m = static_cast<uint64_t>((Wide{1} << k) / divisor + 1);
  return integer(type, static_cast<int64_t>(bytes(type) == 4 ? static_cast<uint32_t>(m) : m));
}

/// `x` is unsigned. If it `isSmall` it is at most half of its type's range, and m fits the type.
Value divideUnsigned(Builder& builder, const Value& x, bool isSmall, uint64_t divisor) {
  if (std::has_single_bit(divisor)) return builder.shr(x, u32(std::countr_zero(divisor)));
  const int bits = 8 * bytes(x.type);
  const int s = std::bit_width(divisor);
  const Value high = builder.mul(x, reciprocal(x.type, bits + s - (isSmall ? 1 : 0), divisor), Part::Hi);
  if (isSmall) return builder.shr(high, u32(s - 1));
  // m's top bit adds x to the high part. Halving the difference keeps that sum from overflowing.
  return builder.shr(builder.add(builder.shr(builder.sub(x, high), u32(1)), high), u32(s - 1));
}

}  // namespace

Value divideByConstant(Builder& builder, const Value& x, Bounds bounds, int64_t divisor) {
  const bool is32 = bytes(x.type) == 4;
  const Type unsignedType = is32 ? Type::U32 : Type::U64;
  const bool isSmall = bounds.within({0, boundsOf(is32 ? kI32 : kI64).hi});
  if (isSmall || !isSigned(x.type)) {
    return divideUnsigned(builder, builder.inRegister(x).as(unsignedType), isSmall, divisor).as(x.type);
  }
  const Value size = divideUnsigned(builder, builder.abs(x).as(unsignedType), true, divisor).as(x.type);
  const Value negative = builder.compare(Relation::Lt, x, integer(x.type, 0));
  return builder.select(negative, builder.neg(size), size);
}

Value remainderByConstant(Builder& builder, const Value& x, Bounds bounds, int64_t divisor) {
  if (std::has_single_bit(static_cast<uint64_t>(divisor)) && (bounds.lo >= 0 || !isSigned(x.type))) {
    return builder.bitAnd(x, integer(x.type, divisor - 1));
  }
  return builder.sub(x, builder.mul(divideByConstant(builder, x, bounds, divisor), integer(x.type, divisor)));
}

}  // namespace ks::ptx
