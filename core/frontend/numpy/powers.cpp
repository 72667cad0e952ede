/// `**`. Small constant exponents become products and roots, and all others the op `pow`.
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

Node powerBySquaring(Node x, int64_t exponent) {
  if (exponent == 0) return broadcastTo(constantLike(x, 1), extentsOf(x));
  Node result;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result ? result * x : x;
    if (exponent > 1) x = x * x;
  }
  return result;
}

/// None for an exponent at which products would leave 4 ULP: each multiplication adds up to 1.
Node simplePower(Node x, double exponent) {
  const auto inverse = [](Node y) { return apply(Op::FDiv, {constantLike(y, 1), y}); };
  if (exponent == 0.5) return apply(Op::Sqrt, {x});
  if (exponent == -0.5) {
    // pow(-inf, -0.5) is 0 and pow(-0, -0.5) is inf.
    const Node isLowest =
        apply(Op::Eq, {x, x.graph().real(x.dtype(), -std::numeric_limits<double>::infinity())});
    return where(isLowest, constantLike(x, 0), inverse(apply(Op::Abs, {apply(Op::Sqrt, {x})})));
  }
  if (exponent != std::trunc(exponent) || exponent < -2 || exponent > 5) return {};
  return powerBySquaring(exponent < 0 ? inverse(x) : x, static_cast<int64_t>(std::abs(exponent)));
}

Node power(Nodes x) {
  const DType dtype = x[0].dtype();
  if (dtype.isFloat()) {
    const Node simple = x[1].is(Op::Const) ? simplePower(widened(x[0]), x[1].real()) : Node();
    if (simple) return convert(simple, dtype);
    if (x[0] == constantLike(x[0], 2)) return apply(Op::Exp2, {x[1]});
  } else if (const std::optional<int64_t> count = x[1].asInteger()) {
    if (*count >= 0) return powerBySquaring(x[0], *count);
    if (dtype.isSigned())
      refuse("an integer cannot be raised to a negative power", fmt::format("write `** {}.0`", *count));
  }
  return direct<Op::Pow>(x);
}

/// 1 / x, cut towards zero if x is an integer.
Node reciprocal(Nodes x) {
  if (x[0].dtype().isFloat()) return apply(Op::Reciprocal, x);
  const Node size = x[0].dtype().isSigned() ? apply(Op::Abs, x) : x[0];
  return where(apply(Op::Eq, {size, constantLike(size, 1)}), x[0], constantLike(size, 0));
}

constexpr auto kPowers = std::to_array<Ufunc>({
    {"power", 2, Domain::Widened, power},
    {"pow", 2, Domain::Widened, power},
    {"square", 1, Domain::Widened, [](Nodes x) { return x[0] * x[0]; }},
    {"reciprocal", 1, Domain::Widened, reciprocal},
});

}  // namespace

void definePowers(Library& library) { defineUfuncs(library, "numpy", kPowers); }

}  // namespace ks::frontend
