/// pow of floats: e^(y log |x|). The product may be in the hundreds, so it needs more digits than a float
/// has.

#include "passes/decompose/math/functions.h"

namespace ks::formula {
namespace {

Node isWhole(Node x) { return equal(make(Op::Trunc, {x}), x); }

Node powerOfMagnitude(const Reals& w, Node x, Node y) {
  if (w.fastMath()) return exp2(w, y * log2(w, abs(x)));
  // Such an exponent is as good as infinite, and keeps 1^inf from being NaN.
  constexpr double kHuge = 0x1p70;
  const Pair exponent = w.product(logAsPair(w, abs(x)), clamp(y, -kHuge, kHuge));
  const Node matters = abs(exponent.high) < -lowestExpArgument(w);
  return expOfPair(w, {exponent.high, select(matters, exponent.low, 0)});
}

}  // namespace

Node pow(const Reals& w, Node x, Node y) {
  // All tiny exponents give the same powers, but not those of 0.
  if (w.avoidsDenormals()) y = select((abs(y) < 0x1p-100) & ~w.isZero(y), flipSign(w.real(0x1p-100), y), y);
  const Node magnitude = powerOfMagnitude(w, x, y);
  const Node isOdd = isWhole(y) & ~isWhole(y * 0.5);
  const Node result = select(isOdd, flipSign(magnitude, x), magnitude);
  if (w.fastMath()) return result;
  const Node isComplex = w.isPositive(-x) & (-kInfinity < x) & ~isWhole(y);
  return select(equal(y, 0) | equal(x, 1), 1, select(isComplex, kNan, result));
}

}  // namespace ks::formula
