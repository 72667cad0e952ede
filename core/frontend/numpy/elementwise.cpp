/// NumPy's functions that work element by element. The operators on arrays call them too.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

Node isNan(Node x) { return apply(Op::Ne, {x, x}); }
Node isZero(Node x) { return apply(Op::Eq, {x, constantLike(x, 0)}); }
Node isNegative(Node x) { return apply(Op::Lt, {x, constantLike(x, 0)}); }
Node select(Node condition, Node a, Node b) { return elementwise(Op::Where, {condition, a, b}); }
Node zeroWithSignOf(Node x) { return apply(Op::CopySign, {constantLike(x, 0), x}); }

template <Op kOp>
Node rounded(Nodes x) {
  return x[0].dtype().isFloat() ? apply(kOp, x) : x[0];
}

/// Whether a remainder must cross zero to get the sign of `model`.
Node hasOtherSign(Node rest, Node model) {
  return elementwise(
      Op::And, {apply(Op::Not, {isZero(rest)}), elementwise(Op::Ne, {isNegative(rest), isNegative(model)})});
}

/// `%`, whose result has the divisor's sign.
Node floorRemainder(Nodes x) {
  if (!x[0].dtype().isFloat()) return direct<Op::Mod>(x);
  const Node b = widened(x[1]);
  const Node rest = elementwise(Op::FMod, {widened(x[0]), b});
  const Node crossed = select(hasOtherSign(rest, b), elementwise(Op::Add, {rest, b}), rest);
  return convert(elementwise(Op::CopySign, {crossed, b}), x[0].dtype());
}

/// `//`. It starts from the exact remainder, because floor(a / b) is wrong where the quotient rounds up.
Node floorQuotient(Nodes x) {
  if (!x[0].dtype().isFloat()) return direct<Op::IDiv>(x);
  const Node a = widened(x[0]);
  const Node b = widened(x[1]);
  const Node rest = elementwise(Op::FMod, {a, b});
  const Node one = constantLike(a, 1);
  const Node cut = elementwise(Op::FDiv, {elementwise(Op::Sub, {a, rest}), b});
  const Node nearlyWhole = where(hasOtherSign(rest, b), cut - one, cut);
  const Node below = apply(Op::Floor, {nearlyWhole});
  const Node whole =
      where(apply(Op::Lt, {a.graph().real(a.dtype(), 0.5), nearlyWhole - below}), below + one, below);
  const Node quotient = elementwise(Op::FDiv, {a, b});
  return convert(select(isZero(b), quotient, where(isZero(nearlyWhole), zeroWithSignOf(quotient), whole)),
                 x[0].dtype());
}

/// C's remainder, which has the dividend's sign.
Node cutRemainder(Nodes x) {
  if (x[0].dtype().isFloat()) return direct<Op::FMod>(x);
  const Node rest = direct<Op::Mod>(x);
  return select(hasOtherSign(rest, x[0]), elementwise(Op::Sub, {rest, x[1]}), rest);
}

/// `maximum` or `minimum` that passes over NaN.
template <Op kOp>
Node ignoringNan(Nodes x) {
  return select(isNan(x[0]), x[1], select(isNan(x[1]), x[0], direct<kOp>(x)));
}

Node absolute(Nodes x) { return x[0].dtype().isBool() ? x[0] : apply(Op::Abs, x); }

/// |x| compared with infinity, which every integer is below.
template <Op kOp>
Node againstInfinity(Nodes x) {
  Graph& graph = x[0].graph();
  if (!x[0].dtype().isFloat()) return broadcastTo(graph.boolean(kOp == Op::Lt), extentsOf(x[0]));
  const Node size = apply(Op::Abs, {widened(x[0])});
  return apply(kOp, {size, graph.real(size.dtype(), std::numeric_limits<double>::infinity())});
}

Node signBit(Nodes x) {
  const Node bits = bitcast(x[0], bitsOf(x[0].dtype()).scalar);
  return convert(apply(Op::Shr, {bits, constantLike(bits, bits.dtype().bits() - 1)}), kBool);
}

/// NumPy counts the bits of the absolute value.
Node bitCount(Nodes x) {
  return convert(apply(Op::Popcount, {x[0].dtype().isSigned() ? apply(Op::Abs, x) : x[0]}), {Scalar::U8});
}

Node scaled(Node x, double factor) {
  const Node wide = widened(x);
  return convert(wide * x.graph().real(wide.dtype(), factor), x.dtype());
}

Node radians(Nodes x) { return scaled(x[0], std::numbers::pi / 180); }
Node degrees(Nodes x) { return scaled(x[0], 180 / std::numbers::pi); }

Node logistic(Nodes x) {
  const Node one = constantLike(x[0], 1);
  return apply(Op::FDiv, {one, one + apply(Op::Exp, {apply(Op::Neg, x)})});
}

using enum Domain;

// clang-format off
constexpr auto kNumpy = std::to_array<Ufunc>({
  {"positive",            1, Number,   [](Nodes x) { return x[0]; }},
  {"negative",            1, Number,   direct<Op::Neg>},
  {"abs",                 1, Any,      absolute},
  {"absolute",            1, Any,      absolute},
  {"fabs",                1, Float,    absolute},
  {"sign",                1, Number,   direct<Op::Sign>},
  {"sqrt",                1, Float,    direct<Op::Sqrt>},
  {"exp",                 1, Float,    direct<Op::Exp>},
  {"exp2",                1, Float,    direct<Op::Exp2>},
  {"expm1",               1, Float,    direct<Op::Expm1>},
  {"log",                 1, Float,    direct<Op::Log>},
  {"log2",                1, Float,    direct<Op::Log2>},
  {"log10",               1, Float,    direct<Op::Log10>},
  {"log1p",               1, Float,    direct<Op::Log1p>},
  {"sin",                 1, Float,    direct<Op::Sin>},
  {"cos",                 1, Float,    direct<Op::Cos>},
  {"tan",                 1, Float,    direct<Op::Tan>},
  {"arcsin",              1, Float,    direct<Op::Asin>},
  {"asin",                1, Float,    direct<Op::Asin>},
  {"arccos",              1, Float,    direct<Op::Acos>},
  {"acos",                1, Float,    direct<Op::Acos>},
  {"arctan",              1, Float,    direct<Op::Atan>},
  {"atan",                1, Float,    direct<Op::Atan>},
  {"sinh",                1, Float,    direct<Op::Sinh>},
  {"cosh",                1, Float,    direct<Op::Cosh>},
  {"tanh",                1, Float,    direct<Op::Tanh>},
  {"radians",             1, Float,    radians},
  {"deg2rad",             1, Float,    radians},
  {"degrees",             1, Float,    degrees},
  {"rad2deg",             1, Float,    degrees},
  {"floor",               1, Any,      rounded<Op::Floor>},
  {"ceil",                1, Any,      rounded<Op::Ceil>},
  {"trunc",               1, Any,      rounded<Op::Trunc>},
  {"rint",                1, Float,    rounded<Op::Round>},
  {"isnan",               1, Any,      [](Nodes x) { return isNan(x[0]); }},
  {"isinf",               1, Any,      againstInfinity<Op::Eq>},
  {"isfinite",            1, Any,      againstInfinity<Op::Lt>},
  {"signbit",             1, Float,    signBit},
  {"invert",              1, Bits,     direct<Op::Not>},
  {"bitwise_not",         1, Bits,     direct<Op::Not>},
  {"bitwise_invert",      1, Bits,     direct<Op::Not>},
  {"bitwise_count",       1, Whole,    bitCount},
  {"logical_not",         1, Truth,    direct<Op::Not>},
  {"add",                 2, Any,      direct<Op::Add>},
  {"subtract",            2, Number,   direct<Op::Sub>},
  {"multiply",            2, Any,      direct<Op::Mul>},
  {"divide",              2, Quotient, direct<Op::FDiv>},
  {"true_divide",         2, Quotient, direct<Op::FDiv>},
  {"floor_divide",        2, Widened,  floorQuotient},
  {"remainder",           2, Widened,  floorRemainder},
  {"mod",                 2, Widened,  floorRemainder},
  {"fmod",                2, Widened,  cutRemainder},
  {"maximum",             2, Any,      direct<Op::Max>},
  {"minimum",             2, Any,      direct<Op::Min>},
  {"fmax",                2, Any,      ignoringNan<Op::Max>},
  {"fmin",                2, Any,      ignoringNan<Op::Min>},
  {"copysign",            2, Float,    direct<Op::CopySign>},
  {"arctan2",             2, Float,    direct<Op::Atan2>},
  {"atan2",               2, Float,    direct<Op::Atan2>},
  {"hypot",               2, Float,    direct<Op::Hypot>},
  {"logaddexp",           2, Float,    direct<Op::LogAddExp>},
  {"bitwise_and",         2, Bits,     direct<Op::And>},
  {"bitwise_or",          2, Bits,     direct<Op::Or>},
  {"bitwise_xor",         2, Bits,     direct<Op::Xor>},
  {"left_shift",          2, Whole,    direct<Op::Shl>},
  {"bitwise_left_shift",  2, Whole,    direct<Op::Shl>},
  {"right_shift",         2, Whole,    direct<Op::Shr>},
  {"bitwise_right_shift", 2, Whole,    direct<Op::Shr>},
  {"logical_and",         2, Truth,    direct<Op::And>},
  {"logical_or",          2, Truth,    direct<Op::Or>},
  {"logical_xor",         2, Truth,    direct<Op::Xor>},
});

constexpr auto kScipy = std::to_array<Ufunc>({
  {"erf",   1, Special, direct<Op::Erf>},
  {"expit", 1, Special, logistic},
});
// clang-format on

Value round(const Call& call) {
  const Node given = call.array("a");
  const int64_t decimals = toInteger(call["decimals"], "`decimals`");
  if (given.dtype().isInteger() && decimals >= 0) return Tensor(given);
  const DType dtype = given.dtype().isBool() ? kF16 : given.dtype();
  if (decimals == 0) return Tensor(apply(Op::Round, {convert(given, dtype)}));

  // Integers are scaled in f64. A float is rounded to its own dtype after each step.
  const DType held = dtype.isFloat() ? dtype : kF64;
  const Node scale = call.graph->real(isFromMlDtypes(held) ? kF32 : held, std::pow(10.0, std::abs(decimals)));
  const auto rescale = [&](Node x, bool up) {
    return convert(apply(up ? Op::Mul : Op::FDiv, {convert(x, scale.dtype()), scale}), held);
  };
  return Tensor(convert(rescale(apply(Op::Round, {rescale(given, decimals > 0)}), decimals < 0), dtype));
}

Value withoutNan(const Call& call) {
  Graph& graph = *call.graph;
  const Node x = call.array("x");
  if (!x.dtype().isFloat() || isFromMlDtypes(x.dtype())) return Tensor(x);
  const auto either = [&](std::string_view name, double fallback) {
    return toArray(graph, call.has(name) ? call[name] : Value(fallback), x.dtype());
  };
  const double largest = largestFloat(x.dtype());
  const Node limit = select(isNegative(x), either("neginf", -largest), either("posinf", largest));
  return Tensor(select(isNan(x), either("nan", 0), select(againstInfinity<Op::Eq>({&x, 1}), limit, x)));
}

}  // namespace

void defineElementwise(Library& library) {
  defineUfuncs(library, "numpy", kNumpy);
  defineUfuncs(library, "scipy.special", kScipy);
  library.defineWithMethod("round", "a decimals=0", round);
  library.define("numpy.around", "a decimals=0", round);
  library.define("numpy.nan_to_num", "x | nan? posinf? neginf?", withoutNan);
}

}  // namespace ks::frontend
