#include "render/spirv/scalars.h"

#include <algorithm>
#include <cmath>

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "ir/diagnostic.h"
#include "ir/floats.h"
#include "render/forms.h"

namespace ks::spirv {
namespace {

using enum spv::Op;

/// How an op is spelled for each kind of source. A zero means not at all.
template <typename Spelling>
struct Row {
  Op op;
  Spelling floats{};
  Spelling signeds{};
  Spelling unsigneds{};
  Spelling bools{};
};

// clang-format off
constexpr auto kInstructions = std::to_array<Row<spv::Op>>({
    {Op::Neg,  OpFNegate,           OpSNegate,              OpSNegate},
    {Op::Not,  {},                  OpNot,                  OpNot,               OpLogicalNot},
    {Op::Add,  OpFAdd,              OpIAdd,                 OpIAdd},
    {Op::Sub,  OpFSub,              OpISub,                 OpISub},
    {Op::Mul,  OpFMul,              OpIMul,                 OpIMul},
    {Op::FDiv, OpFDiv},
    {Op::TDiv, {},                  OpSDiv,                 OpUDiv},
    {Op::Lt,   OpFOrdLessThan,      OpSLessThan,            OpULessThan},
    {Op::Le,   OpFOrdLessThanEqual, OpSLessThanEqual,       OpULessThanEqual},
    {Op::Eq,   OpFOrdEqual,         OpIEqual,               OpIEqual,            OpLogicalEqual},
    {Op::Ne,   OpFUnordNotEqual,    OpINotEqual,            OpINotEqual,         OpLogicalNotEqual},
    {Op::And,  {},                  OpBitwiseAnd,           OpBitwiseAnd,        OpLogicalAnd},
    {Op::Or,   {},                  OpBitwiseOr,            OpBitwiseOr,         OpLogicalOr},
    {Op::Xor,  {},                  OpBitwiseXor,           OpBitwiseXor,        OpLogicalNotEqual},
    {Op::Shl,  {},                  OpShiftLeftLogical,     OpShiftLeftLogical},
    {Op::Shr,  {},                  OpShiftRightArithmetic, OpShiftRightLogical},
});

constexpr auto kShaderFunctions = std::to_array<Row<GLSLstd450>>({
    {Op::Abs,    GLSLstd450FAbs},
    {Op::Max,    {},             GLSLstd450SMax, GLSLstd450UMax},
    {Op::Min,    {},             GLSLstd450SMin, GLSLstd450UMin},
    {Op::Sqrt,   GLSLstd450Sqrt},
    {Op::Floor,  GLSLstd450Floor},
    {Op::Ceil,   GLSLstd450Ceil},
    {Op::Trunc,  GLSLstd450Trunc},
    {Op::Round,  GLSLstd450RoundEven},
    {Op::MulAcc, GLSLstd450Fma},
});

constexpr auto kKernelFunctions = std::to_array<Row<OpenCLLIB::Entrypoints>>({
    {Op::Abs,    OpenCLLIB::Fabs},
    {Op::Max,    {},              OpenCLLIB::SMax, OpenCLLIB::UMax},
    {Op::Min,    {},              OpenCLLIB::SMin, OpenCLLIB::UMin},
    {Op::Sqrt,   OpenCLLIB::Sqrt},
    {Op::Floor,  OpenCLLIB::Floor},
    {Op::Ceil,   OpenCLLIB::Ceil},
    {Op::Trunc,  OpenCLLIB::Trunc},
    {Op::Round,  OpenCLLIB::Rint},
    {Op::MulAcc, OpenCLLIB::Fma},
});
// clang-format on

template <typename Spelling, size_t Count>
Spelling spell(const std::array<Row<Spelling>, Count>& table, Op op, DType source) {
  const auto* row = std::ranges::find(table, op, &Row<Spelling>::op);
  if (row == table.end()) return {};
  if (source.isFloat()) return row->floats;
  if (source.isBool()) return row->bools;
  return source.isSigned() ? row->signeds : row->unsigneds;
}

/// Whether a driver could fuse or reorder the op, and so change how it rounds.
bool isContractible(Op op, DType dtype) {
  return dtype.isFloat() && ((op >= Op::Add && op <= Op::FDiv) || op == Op::MulAcc);
}

bool isPositiveZero(Node node) { return node.is(Op::Const) && constantBits(node) == 0; }

/// A literal of more than 32 bits takes two words, the low one first.
Operands literal(uint64_t bits, int width) {
  const auto low = static_cast<uint32_t>(bits);
  return width == 64 ? Operands{low, static_cast<uint32_t>(bits >> 32)} : Operands{low};
}

}  // namespace

Id Scalars::type(DType dtype) {
  ensure(!dtype.isVector() && !dtype.isVoid(), "only scalars have a SPIR-V type");
  if (dtype.isBool()) return builder_.type(OpTypeBool);
  const auto width = static_cast<uint32_t>(dtype.bits());
  if (dtype.isFloat()) {
    if (width == 64) builder_.require(spv::Capability::Float64);
    floatWidths_.insert(width);
    return builder_.type(OpTypeFloat, {width});
  }
  if (width == 8) builder_.require(spv::Capability::Int8);
  if (width == 16) builder_.require(spv::Capability::Int16);
  if (width == 64) builder_.require(spv::Capability::Int64);
  return builder_.type(OpTypeInt, {width, hasSign(dtype) ? 1U : 0U});
}

Value Scalars::integer(DType dtype, int64_t value) {
  const Id id = type(dtype);
  if (dtype.isBool()) return {builder_.constant(value != 0 ? OpConstantTrue : OpConstantFalse, id), dtype};
  // A narrow literal fills its word with its sign if its type has one, and else with zeros.
  const int64_t bits = wrapInteger(hasSign(dtype) ? dtype : bitsOf(dtype), value);
  return {builder_.constant(OpConstant, id, literal(bits, dtype.bits())), dtype};
}

Value Scalars::real(DType dtype, double value) {
  const uint64_t bits = encodeFloat(dtype.scalar, value);
  return {builder_.constant(OpConstant, type(dtype), literal(bits, dtype.bits())), dtype};
}

Value Scalars::constant(Node node) {
  const DType dtype = heldType(node.dtype().element());
  return dtype.isFloat() ? real(dtype, node.real())
                         : integer(dtype, static_cast<int64_t>(constantBits(node)));
}

Value Scalars::compute(spv::Op op, DType dtype, const Operands& operands) {
  return {builder_.compute(op, type(dtype), operands), dtype};
}

Value Scalars::select(Value condition, Value a, Value b) {
  return compute(OpSelect, a.dtype, {condition.id, a.id, b.id});
}

Value Scalars::elementwise(Node node, std::span<const Value> sources) {
  const Value a = sources[0];
  const Op op = node.op();
  if (op == Op::Cast) return cast(a, heldType(node.dtype()));
  if (op == Op::Bitcast) return bitcast(a, heldType(node.dtype()));
  if (op == Op::Where) return select(a, sources[1], sources[2]);
  if (op == Op::TMod) return remainder(node, a, sources[1]);
  if (op == Op::Abs && a.dtype.isUnsigned()) return a;
  // The lowest integer must stay itself, which PoCL's `abs` does not promise.
  if (op == Op::Abs && a.dtype.isSigned())
    return select(apply(Op::Lt, {a, zero(a.dtype)}), apply(Op::Neg, {a}), a);
  if ((op == Op::Lt || op == Op::Le) && a.dtype.isBool()) return orderBools(op, a, sources[1]);
  if (op == Op::Sqrt && a.dtype == kF32 && dialect_ == Dialect::Shader) return rootKeepingDenormals(a);
  if (op == Op::Round && a.dtype == kF64 && dialect_ == Dialect::Shader) return roundByAdding(a);
  if (op == Op::Trunc && a.dtype == kF64 && dialect_ == Dialect::Shader) return truncByFloor(a);
  // lavapipe makes 0 of a quotient with the constant 0.0 on either side, but not of one with -0.0.
  if (op == Op::FDiv && dialect_ == Dialect::Shader && std::ranges::any_of(node.sources(), isPositiveZero))
    return apply(Op::FDiv, {apply(Op::Neg, {a}), apply(Op::Neg, {sources[1]})});

  const std::optional<Value> result = fromTables(op, sources);
  ensure(result.has_value(), "the SPIR-V renderer knows every elementwise op that reaches it");
  return *result;
}

std::optional<Value> Scalars::fromTables(Op op, std::span<const Value> sources) {
  const DType dtype = sources[0].dtype;
  Operands operands;
  for (const Value source : sources) operands.append(source.id);
  const spv::Op instruction = spell(kInstructions, op, dtype);
  const std::optional<Value> result = instruction == OpNop
                                          ? fromLibrary(op, dtype, operands)
                                          : compute(instruction, isComparison(op) ? kBool : dtype, operands);
  // A kernel forbids this once for all of its instructions.
  if (result && dialect_ == Dialect::Shader && isContractible(op, dtype)) {
    builder_.decorate(result->id, {spv::Decoration::NoContraction});
  }
  return result;
}

std::optional<Value> Scalars::fromLibrary(Op op, DType dtype, const Operands& arguments) {
  const bool isShader = dialect_ == Dialect::Shader;
  const uint32_t function =
      isShader ? uint32_t{spell(kShaderFunctions, op, dtype)} : uint32_t{spell(kKernelFunctions, op, dtype)};
  if (function == 0) return std::nullopt;
  return compute(OpExtInst, dtype, {builder_.import(library()), function, arguments});
}

Value Scalars::combine(Op combiner, Value a, Value b) {
  if (const std::optional<Value> result = fromTables(combiner, std::array{a, b})) return *result;
  const bool isMax = combiner == Op::Max;
  if (a.dtype.isBool()) return test(isMax ? OpLogicalOr : OpLogicalAnd, a, b);
  // The libraries' own float `max` and `min` drop a NaN.
  const Value isBetter = test(isMax ? OpFOrdLessThan : OpFOrdGreaterThan, a, b);
  return select(test(OpLogicalOr, isBetter, test(OpFUnordNotEqual, b, b)), b, a);
}

/// Elsewhere a flushed denormal is a tiny error, but its root is an ordinary number. Its bits are the integer
/// n with x = n * 2^-149, so that the root is sqrt(2 n) * 2^-75.
Value Scalars::rootKeepingDenormals(Value x) {
  const Value bits = bitcast(x, kU32);
  const Value magnitude = apply(Op::And, {bits, integer(kU32, 0x7fff'ffff)});
  const Value isTiny = apply(Op::Lt, {magnitude, integer(kU32, 1 << formatOf(Scalar::F32).fractionBits)});
  const Value doubled = bitcast(cast(apply(Op::Add, {magnitude, magnitude}), kF32), kU32);
  const Value withSign = bitcast(apply(Op::Or, {doubled, apply(Op::Xor, {bits, magnitude})}), kF32);
  const Value root = apply(Op::Sqrt, {select(isTiny, withSign, x)});
  return apply(Op::Mul, {root, select(isTiny, real(kF32, 0x1p-75), real(kF32, 1))});
}

/// lavapipe's `RoundEven` takes an f64 tie towards zero on some processors. From 2^52 on there is no room for
/// a fraction, so a sum rounds it off.
Value Scalars::roundByAdding(Value x) {
  const Value whole = real(kF64, 0x1p52);
  const Value size = apply(Op::Abs, {x});
  const Value rounded = apply(Op::Sub, {apply(Op::Add, {size, whole}), whole});
  const Value withSign = select(apply(Op::Lt, {x, zero(kF64)}), apply(Op::Neg, {rounded}), rounded);
  const Value changes = apply(Op::And, {apply(Op::Lt, {zero(kF64), size}), apply(Op::Lt, {size, whole})});
  return select(changes, withSign, apply(Op::Floor, {x}));
}

/// lavapipe's `Trunc` leaves an f64 above 2^24 as it is.
Value Scalars::truncByFloor(Value x) {
  return select(apply(Op::Lt, {x, zero(kF64)}), apply(Op::Ceil, {x}), apply(Op::Floor, {x}));
}

Value Scalars::orderBools(Op op, Value a, Value b) {
  const Value notA = compute(OpLogicalNot, kBool, {a.id});
  return test(op == Op::Lt ? OpLogicalAnd : OpLogicalOr, notA, b);
}

Value Scalars::remainder(Node node, Value a, Value b) {
  const DType dtype = node.dtype();
  if (dtype.isUnsigned()) return compute(OpUMod, dtype, {a.id, b.id});
  if (node[0].bounds().lo >= 0 && node[1].bounds().lo >= 0) return compute(OpSRem, dtype, {a.id, b.id});
  // Vulkan leaves OpSRem undefined for a negative operand.
  const Value quotient = compute(OpSDiv, dtype, {a.id, b.id});
  const Value whole = compute(OpIMul, dtype, {quotient.id, b.id});
  return compute(OpISub, dtype, {a.id, whole.id});
}

Value Scalars::cast(Value x, DType to) {
  const DType from = x.dtype;
  if (from == to) return x;
  if (to.isBool()) return test(from.isFloat() ? OpFUnordNotEqual : OpINotEqual, x, zero(from));
  if (from.isBool()) {
    const Value one = to.isFloat() ? real(to, 1) : integer(to, 1);
    return select(x, one, zero(to));
  }
  if (!to.isFloat()) return from.isFloat() ? saturate(x, to) : resize(x, to);
  const spv::Op fromInteger = from.isSigned() ? OpConvertSToF : OpConvertUToF;
  const Value result = compute(from.isFloat() ? OpFConvert : fromInteger, to, {x.id});
  // Mesa would merge two conversions in a row, and lose the rounding between them.
  if (dialect_ == Dialect::Shader) builder_.decorate(result.id, {spv::Decoration::NoContraction});
  return result;
}

Value Scalars::resize(Value x, DType to) {
  if (x.dtype.bits() == to.bits()) return bitcast(x, to);
  const bool addsZeros = x.dtype.isUnsigned() && x.dtype.bits() < to.bits();
  if (!addsZeros) return compute(OpSConvert, to, {x.id});
  // The result of OpUConvert must be unsigned.
  return bitcast(compute(OpUConvert, bitsOf(to), {x.id}), to);
}

/// Converting a float that does not fit is undefined, so only those that do are converted.
Value Scalars::saturate(Value x, DType to) {
  const int valueBits = to.isSigned() ? to.bits() - 1 : to.bits();
  const uint64_t highest = ~uint64_t{0} >> (64 - valueBits);
  // Both ends are 0 or a power of two, and so exact in any float.
  const Value end = real(x.dtype, std::ldexp(1.0, valueBits));
  const Value start = real(x.dtype, to.isSigned() ? -std::ldexp(1.0, valueBits) : 0.0);

  const Value fromStart = test(OpFOrdGreaterThanEqual, x, start);
  const Value fits = test(OpLogicalAnd, fromStart, test(OpFOrdLessThan, x, end));
  const Value safe = select(fits, x, zero(x.dtype));
  Value result = compute(to.isSigned() ? OpConvertFToS : OpConvertFToU, to, {safe.id});
  const Value tooHigh = test(OpFOrdGreaterThanEqual, x, end);
  result = select(tooHigh, integer(to, static_cast<int64_t>(highest)), result);
  if (to.isUnsigned()) return result;
  const Value tooLow = test(OpFOrdLessThan, x, start);
  return select(tooLow, integer(to, static_cast<int64_t>(~highest)), result);
}

Value Scalars::bitcast(Value x, DType to) {
  if (x.dtype.isBool() || to.isBool()) return cast(x, to);  // A SPIR-V bool has no bits.
  if (type(x.dtype) == type(to)) return {x.id, to};
  return compute(OpBitcast, to, {x.id});
}

}  // namespace ks::spirv
