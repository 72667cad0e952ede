#include "render/ptx/bits.h"

#include "render/ptx/elementwise.h"

namespace ks::ptx {
namespace {

/// The instruction's sum is signed if a factor is. Its bits are the same either way.
Value packedDot(Builder& builder, Op op, std::span<const Value> x) {
  const Value start = x[2].as(isSigned(x[0].type) || isSigned(x[1].type) ? Type::S32 : Type::U32);
  const Value sum = op == Op::Dot4 ? builder.dp4a(x[0], x[1], start)
                                   : builder.dp2a(x[0], x[1], start, op == Op::Dot2Lo ? Part::Lo : Part::Hi);
  return sum.as(x[2].type);
}

/// A position and a length. The assembler spells 64-bit fields out, so this relies on no masking of its own.
std::pair<Value, Value> fieldOf(Builder& builder, DType dtype, std::span<const Value> sources) {
  const auto lowByte = [&](const Value& value) {
    return builder.bitAnd(castValue(builder, value, dtype, kU32), u32(0xff));
  };
  return {lowByte(sources[sources.size() - 2]), lowByte(sources.back())};
}

}  // namespace

Value bitOperation(Builder& builder, Op op, DType dtype, std::span<const Value> sources) {
  if (isPackedDot(op)) return packedDot(builder, op, sources);
  const Value& x = sources[0];
  switch (op) {
    case Op::Popcount: return castValue(builder, builder.popc(x), kU32, dtype);
    case Op::Clz: return castValue(builder, builder.clz(x), kU32, dtype);
    case Op::BitReverse: return builder.brev(x);
    // As a signed number, the 32 ones that stand for no bit widen to 64.
    case Op::FindMsb: return castValue(builder, builder.bfind(x).as(Type::S32), kI32, dtype);
    case Op::BitExtract:
    case Op::BitInsert: {
      const auto [position, length] = fieldOf(builder, dtype, sources);
      return op == Op::BitExtract ? builder.bfe(x, position, length)
                                  : builder.bfi(sources[1], x, position, length);
    }
    default: throw InternalError("PTX has no instruction for this integer op");
  }
}

}  // namespace ks::ptx
