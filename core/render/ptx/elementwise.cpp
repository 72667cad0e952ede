#include "render/ptx/elementwise.h"

#include "ir/diagnostic.h"
#include "render/forms.h"
#include "render/ptx/bits.h"
#include "render/ptx/division.h"
#include "render/raw.h"

namespace ks::ptx {
namespace {

/// Brings a result that was computed in 32 bits back into a narrower dtype.
Value wrap(Builder& builder, const Value& value, DType dtype) {
  if (dtype.bits() >= 32) return value.as(registerType(dtype));
  return builder.convert(registerType(dtype), builder.inRegister(value).as(memoryType(dtype)));
}

/// `neg` and `abs` exist for signed types only.
Value asSigned(const Value& value) {
  return value.as(bitsOf(value.type) == Type::B64 ? Type::S64 : Type::S32);
}

Value floatToInteger(Builder& builder, const Value& value, DType from, DType to) {
  // cvt saturates. It makes NaN 0 only if neither side has 64 bits, and otherwise the top bit alone.
  Value result = builder.convert(memoryType(to), value, Rounding::TowardZero).as(registerType(to));
  if (from.bits() < 64 && to.bits() < 64) return result;
  return builder.select(builder.compare(Relation::Unordered, value, value), zero(to), result);
}

Value integerToInteger(Builder& builder, const Value& value, DType from, DType to) {
  const Type type = registerType(to);
  if (bitsOf(value.type) != bitsOf(type)) return wrap(builder, builder.convert(type, value), to);
  return boundsOf(from).within(boundsOf(to)) ? value.as(type) : wrap(builder, value, to);
}

/// `cvt` takes a 16-bit float from a register of just that width, and gives it in one.
Value convertHalf(Builder& builder, const Value& value, DType from, DType to) {
  const Type half = from == kF16 || to == kF16 ? Type::F16 : Type::BF16;
  if (to == kF32) return builder.convert(Type::F32, builder.split(half, value).first);
  return builder.join(Type::U32, builder.convert(half, value), integer(Type::B16, 0).as(half));
}

Relation relationOf(Op op) {
  switch (op) {
    case Op::Lt: return Relation::Lt;
    case Op::Le: return Relation::Le;
    case Op::Eq: return Relation::Eq;
    default: return Relation::Ne;
  }
}

Value comparison(Builder& builder, Node node, std::span<const Value> x) {
  const DType dtype = node[0].dtype();
  const Relation relation = relationOf(node.op());
  if (!dtype.isBool()) return builder.compare(relation, x[0], x[1]);
  // PTX compares no predicates.
  const Value a = castValue(builder, x[0], dtype, kU32);
  return builder.compare(relation, a, castValue(builder, x[1], dtype, kU32));
}

Value floatArithmetic(Builder& builder, Op op, std::span<const Value> x) {
  switch (op) {
    case Op::Neg: return builder.neg(x[0]);
    case Op::Abs: return builder.abs(x[0]);
    case Op::Sqrt: return builder.sqrt(x[0]);
    case Op::Floor: return builder.round(x[0], Rounding::Down);
    case Op::Ceil: return builder.round(x[0], Rounding::Up);
    case Op::Trunc: return builder.round(x[0], Rounding::TowardZero);
    case Op::Round: return builder.round(x[0], Rounding::Nearest);
    case Op::Add: return builder.add(x[0], x[1]);
    case Op::Sub: return builder.sub(x[0], x[1]);
    case Op::Mul: return builder.mul(x[0], x[1]);
    case Op::FDiv: return builder.div(x[0], x[1]);
    case Op::Max: return builder.max(x[0], x[1], Nan::Keep);
    case Op::Min: return builder.min(x[0], x[1], Nan::Keep);
    case Op::MulAcc: return builder.fma(x[0], x[1], x[2]);
    default: throw InternalError("PTX has no instruction for this float op");
  }
}

Value integerArithmetic(Builder& builder, Op op, DType dtype, std::span<const Value> x) {
  const auto wrapped = [&](const Value& value) { return wrap(builder, value, dtype); };
  const auto count = [&] { return castValue(builder, x[1], dtype, kU32); };
  switch (op) {
    case Op::Neg: return wrapped(builder.neg(asSigned(x[0])));
    case Op::Abs: return dtype.isUnsigned() ? x[0] : wrapped(builder.abs(x[0]));
    case Op::Not: return dtype.isBool() ? builder.bitNot(x[0]) : wrapped(builder.bitNot(x[0]));
    case Op::Add: return wrapped(builder.add(x[0], x[1]));
    case Op::Sub: return wrapped(builder.sub(x[0], x[1]));
    case Op::Mul: return wrapped(builder.mul(x[0], x[1]));
    case Op::MulHi: return builder.mul(x[0], x[1], Part::Hi);
    case Op::Shl: return wrapped(builder.shl(x[0], count()));
    case Op::Shr: return builder.shr(x[0], count());
    case Op::TDiv: return builder.div(x[0], x[1]);
    case Op::TMod: return builder.rem(x[0], x[1]);
    case Op::Max: return builder.max(x[0], x[1]);
    case Op::Min: return builder.min(x[0], x[1]);
    case Op::And: return builder.bitAnd(x[0], x[1]);
    case Op::Or: return builder.bitOr(x[0], x[1]);
    case Op::Xor: return builder.bitXor(x[0], x[1]);
    default: return bitOperation(builder, op, dtype, x);
  }
}

Value number(DType dtype, int value) {
  return heldType(dtype).isFloat() ? real(registerType(dtype), value) : integer(registerType(dtype), value);
}

}  // namespace

Type registerType(DType dtype) {
  if (dtype.isBool()) return Type::Pred;
  if (dtype.bits() < 32) return dtype.isSigned() ? Type::S32 : Type::U32;
  return memoryType(dtype);
}

Type memoryType(DType dtype) {
  switch (heldType(dtype).scalar) {
    case Scalar::I8: return Type::S8;
    case Scalar::I16: return Type::S16;
    case Scalar::I32: return Type::S32;
    case Scalar::I64:
    case Scalar::Index: return Type::S64;
    case Scalar::Bool:
    case Scalar::U8: return Type::U8;
    case Scalar::U16: return Type::U16;
    case Scalar::U32: return Type::U32;
    case Scalar::U64: return Type::U64;
    case Scalar::F32: return Type::F32;
    case Scalar::F64: return Type::F64;
    default: throw InternalError("a value has a dtype");
  }
}

Value constant(Node node) {
  const Type type = registerType(node.dtype());
  return isFloat(type) ? real(type, node.real()) : integer(type, static_cast<int64_t>(constantBits(node)));
}

Value zero(DType dtype) { return number(dtype, 0); }

Value castValue(Builder& builder, const Value& value, DType from, DType to) {
  if (from == to) return value;
  if (from.isNarrowFloat() || to.isNarrowFloat()) return convertHalf(builder, value, from, to);
  if (from.isBool()) return builder.select(value, number(to, 1), zero(to));
  if (to.isBool()) return builder.compare(Relation::Ne, value, zero(from));
  if (to.isFloat()) return builder.convert(registerType(to), value);
  return from.isFloat() ? floatToInteger(builder, value, from, to)
                        : integerToInteger(builder, value, from, to);
}

Value elementwise(Builder& builder, Node node, std::span<const Value> sources) {
  const DType from = node[0].dtype();
  const DType to = node.dtype();
  if (node.is(Op::Bitcast)) {
    if (from.bits() >= 32) return builder.reinterpret(registerType(to), sources[0]);
    return castValue(builder, sources[0], heldType(from), heldType(to));
  }
  if (node.is(Op::Cast)) return castValue(builder, sources[0], from, to);
  if (node.is(Op::Where)) return builder.select(sources[0], sources[1], sources[2]);
  if (isComparison(node.op())) return comparison(builder, node, sources);
  if ((node.is(Op::TDiv) || node.is(Op::TMod)) && node[1].asInteger() > 0) {
    const auto byConstant = node.is(Op::TDiv) ? divideByConstant : remainderByConstant;
    return byConstant(builder, sources[0], node[0].bounds(), node[1].integer());
  }
  if (to.isFloat()) return floatArithmetic(builder, node.op(), sources);
  return integerArithmetic(builder, node.op(), to, sources);
}

/// A butterfly: in each step, two lanes that differ in one bit both combine what they have.
Value reduceOverWarp(Builder& builder, Node reduce, Value value) {
  const DType dtype = reduce.dtype().isBool() ? kU32 : reduce.dtype();
  value = castValue(builder, value, reduce.dtype(), dtype);
  for (uint32_t bit = kWarpLanes / 2; bit > 0; bit /= 2) {
    const std::array pair{value, builder.shuffle(Shuffle::Butterfly, value, u32(bit))};
    value = dtype.isFloat() ? floatArithmetic(builder, reduce.combiner(), pair)
                            : integerArithmetic(builder, reduce.combiner(), dtype, pair);
  }
  return castValue(builder, value, dtype, reduce.dtype());
}

/// `shfl.idx` looks only at the five low bits of the lane, which is to count modulo 32.
Value shuffleFrom(Builder& builder, Node shuffle, const Value& value, const Value& lane) {
  const DType dtype = shuffle.dtype();
  const DType moved = dtype.isBool() ? kU32 : dtype;
  const Value own = castValue(builder, value, dtype, moved);
  const Value other =
      builder.shuffle(Shuffle::Index, own, castValue(builder, lane, shuffle[1].dtype(), kU32));
  return castValue(builder, other, moved, dtype);
}

/// The code gets copies of its operands, and braces, so that its own registers and labels are local to it.
Value rawCode(Builder& builder, Node raw, std::span<const Value> sources) {
  Value result = builder.newRegister(registerType(raw.dtype()));
  std::vector<std::string> names{result.text};
  for (const Value& source : sources) names.push_back(builder.copy(source).text);
  builder.raw(fmt::format("{{\n{}\n}}", fillIn(raw, names)));
  return raw.dtype().isBool() ? result : wrap(builder, result, raw.dtype());
}

}  // namespace ks::ptx
