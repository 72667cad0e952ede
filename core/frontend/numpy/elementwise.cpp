/// NumPy's functions that work element by element. The operators on arrays call them too.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// How a function gets from its operands' common dtype to the one it computes in.
enum class Domain : uint8_t {
  Any,
  Number,    ///< Refuses bools.
  Widened,   ///< Bools become i8.
  Float,     ///< Integers become the narrowest float that holds them.
  Quotient,  ///< Integers become f64.
  Bits,      ///< Refuses floats.
  Whole,     ///< Refuses floats, and bools become i8.
  Truth,     ///< Everything becomes bool.
};

DType workingType(const Call& call, Domain domain) {
  const DType dtype = commonType(call.values);
  const std::string& name = call.function->name;
  if (domain == Domain::Truth) return kBool;
  if (dtype.isFloat()) {
    if (domain != Domain::Bits && domain != Domain::Whole) return dtype;
    refuse(fmt::format("`{}` works on integers and bools, not on {}", name, dtype.name()),
           "put comparisons in parentheses, as in `(x > 0) & (y > 0)`, or convert with `astype`");
  }
  if (domain == Domain::Quotient) return kF64;
  if (domain == Domain::Float) {
    if (dtype.bytes() > 1) return promote(dtype, kF32);
    refuseForNow(fmt::format("`{}` of {}, which gives f16,", name, dtype.name()),
                 "write `x.astype(np.float32)` first");
  }
  if (dtype.isBool() && domain == Domain::Number) {
    refuse(fmt::format("`{}` does not work on bools", name), "write `~` or `^`, or convert with `astype`");
  }
  return dtype.isBool() && (domain == Domain::Widened || domain == Domain::Whole) ? DType{Scalar::I8} : dtype;
}

std::vector<Node> operandsOf(const Call& call, DType dtype) {
  std::vector<Node> operands;
  for (const Value& value : call.values) operands.push_back(toArray(*call.graph, value, dtype));
  return operands;
}

template <Op kOp>
Node direct(Nodes x) {
  return elementwise(kOp, {x.begin(), x.end()});
}

template <Op kOp>
Node rounded(Nodes x) {
  return x[0].dtype().isFloat() ? apply(kOp, x) : x[0];
}

template <Op kOp>
Node divided(Nodes x) {
  if (x[0].dtype().isFloat())
    refuseForNow("`//` or `%` on floats", "`np.floor(a / b)` is the same but for rounding");
  return direct<kOp>(x);
}

/// `maximum` or `minimum` that passes over NaN.
template <Op kOp>
Node ignoringNan(Nodes x) {
  const Node other = elementwise(Op::Where, {apply(Op::Ne, {x[1], x[1]}), x[0], direct<kOp>(x)});
  return elementwise(Op::Where, {apply(Op::Ne, {x[0], x[0]}), x[1], other});
}

Node absolute(Nodes x) { return x[0].dtype().isBool() ? x[0] : apply(Op::Abs, x); }

Node reciprocal(Nodes x) {
  if (!x[0].dtype().isFloat())
    refuseForNow("`np.reciprocal` of integers", "write `1 / x` for a float result");
  return apply(Op::FDiv, {constantLike(x[0], 1), x[0]});
}

Node sign(Nodes x) {
  const Node zero = constantLike(x[0], 0);
  // What is neither above, below nor equal to zero is NaN, and stays so.
  const Node rest = x[0].dtype().isFloat() ? where(apply(Op::Eq, {x[0], zero}), zero, x[0]) : zero;
  return where(apply(Op::Lt, {zero, x[0]}), constantLike(x[0], 1),
               where(apply(Op::Lt, {x[0], zero}), constantLike(x[0], -1), rest));
}

Node copySign(Nodes x) {
  const Scalar bits = x[0].dtype() == kF32 ? Scalar::I32 : Scalar::I64;
  const Node size = apply(Op::Abs, {x[0]});
  const Node pattern = bitcast(x[1], bits);
  return elementwise(Op::Where,
                     {apply(Op::Lt, {pattern, constantLike(pattern, 0)}), apply(Op::Neg, {size}), size});
}

/// |x| compared with infinity, which every integer is below.
template <Op kOp>
Node againstInfinity(Nodes x) {
  Graph& graph = x[0].graph();
  if (!x[0].dtype().isFloat()) return broadcastTo(graph.boolean(kOp == Op::Lt), extentsOf(x[0]));
  return apply(kOp, {apply(Op::Abs, x), graph.real(x[0].dtype(), kInfinity)});
}

struct Ufunc {
  std::string_view name;
  int operands;
  Domain domain;
  Node (*build)(Nodes);
};

using enum Domain;

// clang-format off
constexpr auto kUfuncs = std::to_array<Ufunc>({
  {"positive",      1, Number,   [](Nodes x) { return x[0]; }},
  {"negative",      1, Number,   direct<Op::Neg>},
  {"abs",           1, Any,      absolute},
  {"absolute",      1, Any,      absolute},
  {"fabs",          1, Float,    absolute},
  {"sign",          1, Number,   sign},
  {"square",        1, Widened,  [](Nodes x) { return x[0] * x[0]; }},
  {"reciprocal",    1, Any,      reciprocal},
  {"sqrt",          1, Float,    direct<Op::Sqrt>},
  {"exp",           1, Float,    direct<Op::Exp>},
  {"log",           1, Float,    direct<Op::Log>},
  {"tanh",          1, Float,    direct<Op::Tanh>},
  {"floor",         1, Any,      rounded<Op::Floor>},
  {"ceil",          1, Any,      rounded<Op::Ceil>},
  {"trunc",         1, Any,      rounded<Op::Trunc>},
  {"rint",          1, Float,    rounded<Op::Round>},
  {"isnan",         1, Any,      [](Nodes x) { return apply(Op::Ne, {x[0], x[0]}); }},
  {"isinf",         1, Any,      againstInfinity<Op::Eq>},
  {"isfinite",      1, Any,      againstInfinity<Op::Lt>},
  {"invert",        1, Bits,     direct<Op::Not>},
  {"bitwise_not",   1, Bits,     direct<Op::Not>},
  {"logical_not",   1, Truth,    direct<Op::Not>},
  {"add",           2, Any,      direct<Op::Add>},
  {"subtract",      2, Number,   direct<Op::Sub>},
  {"multiply",      2, Any,      direct<Op::Mul>},
  {"divide",        2, Quotient, direct<Op::FDiv>},
  {"true_divide",   2, Quotient, direct<Op::FDiv>},
  {"floor_divide",  2, Widened,  divided<Op::IDiv>},
  {"remainder",     2, Widened,  divided<Op::Mod>},
  {"mod",           2, Widened,  divided<Op::Mod>},
  {"maximum",       2, Any,      direct<Op::Max>},
  {"minimum",       2, Any,      direct<Op::Min>},
  {"fmax",          2, Any,      ignoringNan<Op::Max>},
  {"fmin",          2, Any,      ignoringNan<Op::Min>},
  {"copysign",      2, Float,    copySign},
  {"bitwise_and",   2, Bits,     direct<Op::And>},
  {"bitwise_or",    2, Bits,     direct<Op::Or>},
  {"bitwise_xor",   2, Bits,     direct<Op::Xor>},
  {"left_shift",    2, Whole,    direct<Op::Shl>},
  {"right_shift",   2, Whole,    direct<Op::Shr>},
  {"logical_and",   2, Truth,    direct<Op::And>},
  {"logical_or",    2, Truth,    direct<Op::Or>},
  {"logical_xor",   2, Truth,    direct<Op::Xor>},
});
// clang-format on

struct Comparison {
  std::string_view name;
  Op op;
  bool swapped;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"less", Op::Lt, false},
    {"less_equal", Op::Le, false},
    {"greater", Op::Lt, true},
    {"greater_equal", Op::Le, true},
    {"equal", Op::Eq, false},
    {"not_equal", Op::Ne, false},
});

/// What a comparison gives when the sign of left - right is known and is not 0.
bool holdsIf(Op op, bool leftIsLess) { return op == Op::Ne || (op != Op::Eq && leftIsLess); }

/// Integers compare by value, even where no dtype holds both.
Node compare(Graph& graph, Op op, const Values& sides) {
  DType dtype = commonType(sides);
  for (const int side : {0, 1}) {
    const auto* integer = sides[side].as<Integer>();
    if (integer != nullptr && dtype.isInteger() && !fits(*integer, dtype)) {
      return broadcastTo(graph.boolean(holdsIf(op, (*integer < 0) == (side == 0))),
                         extentsOf(toArray(graph, sides[1 - side])));
    }
  }
  if (std::ranges::any_of(sides, &Value::is<Size>) &&
      std::ranges::all_of(sides, [](const Value& x) { return x.is<Size>() || x.is<Integer>(); })) {
    return apply(op, {toSize(sides[0], "a size").node(graph), toSize(sides[1], "a size").node(graph)});
  }
  const DType left = dtypeOf(sides[0]);
  const DType right = dtypeOf(sides[1]);
  if (left.isInteger() && right.isInteger() && !sides[0].is<Integer>() && !sides[1].is<Integer>()) {
    dtype = promote(left, right);
    if (dtype.isFloat()) {  // A u64 and a signed integer.
      const Node withSign = toArray(graph, sides[left.isSigned() ? 0 : 1]);
      const Node ifPositive =
          elementwise(op, {toArray(graph, sides[0], {Scalar::U64}), toArray(graph, sides[1], {Scalar::U64})});
      return elementwise(Op::Where, {apply(Op::Lt, {withSign, constantLike(withSign, 0)}),
                                     graph.boolean(holdsIf(op, left.isSigned())), ifPositive});
    }
  }
  return elementwise(op, {toArray(graph, sides[0], dtype), toArray(graph, sides[1], dtype)});
}

Node powerBySquaring(Node x, int64_t exponent) {
  if (exponent == 0) return broadcastTo(constantLike(x, 1), extentsOf(x));
  Node result;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result ? result * x : x;
    if (exponent > 1) x = x * x;
  }
  return result;
}

/// Only exponents for which products and roots stay within 4 ULP: each multiplication adds at most 1.
Node floatPower(Node x, double exponent) {
  const auto inverse = [](Node y) { return reciprocal({&y, 1}); };
  if (exponent == 0.5) return apply(Op::Sqrt, {x});
  if (exponent == -0.5) {
    // pow(-inf, -0.5) is 0 and pow(-0, -0.5) is inf.
    const Node isLowest = apply(Op::Eq, {x, x.graph().real(x.dtype(), -kInfinity)});
    return where(isLowest, constantLike(x, 0), inverse(apply(Op::Abs, {apply(Op::Sqrt, {x})})));
  }
  const bool staysNarrow = exponent >= -2 && exponent <= 5;
  if (exponent != std::trunc(exponent) ||
      (!staysNarrow && (x.dtype() != kF32 || std::abs(exponent) > 1024))) {
    refuseForNow(fmt::format("{} to the power {}", x.dtype().name(), exponent),
                 "for positive x, `np.exp(p * np.log(x))` is close");
  }
  const Node base = staysNarrow ? x : convert(x, kF64);
  const auto count = static_cast<int64_t>(std::abs(exponent));
  return convert(powerBySquaring(exponent < 0 ? inverse(base) : base, count), x.dtype());
}

Value power(const Call& call) {
  const Value exponent = plain(call["y"]);
  if (!asReal(exponent)) {
    refuseForNow("an exponent that is not a constant", "for positive x, `np.exp(p * np.log(x))` is close");
  }
  const Node x = operandsOf(call, workingType(call, Widened))[0];
  if (x.dtype().isFloat()) return Tensor(floatPower(x, toReal(exponent, "the exponent")));
  const int64_t count = toInteger(exponent, "the exponent");
  if (count < 0)
    refuse("an integer cannot be raised to a negative power", fmt::format("write `** {}.0`", count));
  return Tensor(powerBySquaring(x, count));
}

Value round(const Call& call) {
  const Node x = call.array("a");
  const int64_t decimals = toInteger(call["decimals"], "`decimals`");
  if (x.dtype().isInteger() && decimals >= 0) return Tensor(x);
  if (!x.dtype().isFloat())
    refuseForNow(fmt::format("rounding {} to {} decimals", x.dtype().name(), decimals));
  if (decimals == 0) return Tensor(apply(Op::Round, {x}));
  const Node scale = call.graph->real(x.dtype(), std::pow(10.0, std::abs(decimals)));
  const Node whole = apply(Op::Round, {apply(decimals > 0 ? Op::Mul : Op::FDiv, {x, scale})});
  return Tensor(apply(decimals > 0 ? Op::FDiv : Op::Mul, {whole, scale}));
}

Value clip(const Call& call) {
  Node x = call.array("a");
  Values operands{Tensor(x)};
  std::vector<Op> ops;
  for (const auto& [name, oldName, op] : {std::tuple("min", "a_min", Op::Max), {"max", "a_max", Op::Min}}) {
    const Value& limit = call[call.has(name) ? name : oldName];
    const auto* integer = limit.as<Integer>();
    const bool limitsNothing = integer != nullptr && x.dtype().isInteger() && !fits(*integer, x.dtype()) &&
                               (*integer < 0) == (op == Op::Max);
    if (limit.is<None>() || limitsNothing) continue;
    operands.push_back(limit);
    ops.push_back(op);
  }
  x = convert(x, commonType(operands));
  for (size_t i = 0; i < ops.size(); ++i)
    x = elementwise(ops[i], {x, toArray(*call.graph, operands[i + 1], x.dtype())});
  return Tensor(x);
}

Value choose(const Call& call) {
  Graph& graph = *call.graph;
  const DType dtype = commonType({call["x"], call["y"]});
  return Tensor::array(
      elementwise(Op::Where, {toArray(graph, call["condition"], kBool), toArray(graph, call["x"], dtype),
                              toArray(graph, call["y"], dtype)}));
}

}  // namespace

void defineElementwise(Library& library) {
  for (const Ufunc& ufunc : kUfuncs) {
    library.define("numpy." + std::string(ufunc.name), ufunc.operands == 1 ? "x" : "x y",
                   [&ufunc](const Call& call) {
                     return Tensor(ufunc.build(operandsOf(call, workingType(call, ufunc.domain))));
                   });
  }
  for (const Comparison& comparison : kComparisons) {
    library.define("numpy." + std::string(comparison.name), "x y", [&comparison](const Call& call) {
      return Tensor(compare(*call.graph, comparison.op,
                            comparison.swapped ? Values{call["y"], call["x"]} : call.values));
    });
  }
  library.define("numpy.power", "x y", power);
  library.define("numpy.pow", "x y", power);
  library.defineWithMethod("round", "a decimals=0", round);
  library.defineWithMethod("clip", "a a_min? a_max? | min? max?", clip);
  library.define("numpy.where", "condition x y", choose);
}

}  // namespace ks::frontend
