/// logaddexp: larger + log1p(e^(smaller - larger)). Where e^a + e^b is near 1 the two terms cancel, and a
/// branch works with twice the digits.

#include <numbers>

#include "passes/decompose/math/functions.h"

namespace ks::formula {
namespace {

/// log1p(e^(smaller - larger))
Node gainOver(const Reals& w, Node larger, Node smaller) {
  const Pair gap = exactSum(smaller, -larger);
  const Node high = select(equal(smaller, larger), 0, gap.high);  // Two equal infinities would give NaN.
  if (w.fastMath()) return log1p(w, exp(w, high));
  return log1p(w, expOfPair(w, {high, select(lowestExpArgument(w) < gap.high, gap.low, 0)}));
}

/// e^x - less, for x <= 0 and a `less` of 0 or 1, by Taylor's series in pairs.
Pair expInPairs(const Reals& w, Node x, int less) {
  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 3);
  const Node clamped = max(x, lowestExpArgument(w));
  const Whole n = w.nearestExponent(clamped, std::numbers::log2e);
  const Pair most = exactSum(w.mulAdd(n.value, -ln2Pieces[0], clamped), n.value * -ln2Pieces[1]);
  const Pair r = exactSum(most.high, w.mulAdd(n.value, -ln2Pieces[2], most.low));

  std::vector<Wide> inverseFactorials{1};
  for (int k = 2; k <= w.pick(12, 22); ++k) inverseFactorials.push_back(inverseFactorials.back() / k);
  Pair excess = w.product(w.pair(inverseFactorials.back()), r);
  for (size_t i = inverseFactorials.size() - 1; i-- > 0;) {
    const Pair coefficient = w.pair(inverseFactorials[i]);
    const Pair highs = exactOrderedSum(coefficient.high, excess.high);
    excess = w.product({highs.high, highs.low + (excess.low + coefficient.low)}, r);
  }
  const Node power = w.scaled(w.real(1), n);
  return sum({power - less, w.real(0)}, {excess.high * power, excess.low * power});
}

Node withTwiceTheDigits(const Reals& w, Node larger, Node smaller) {
  if (w.isSingle() && !w.isForDriver()) {
    const Node wide = cast(larger, Scalar::F64);
    return cast(wide + gainOver(Reals(wide, w.settings()), wide, cast(smaller, Scalar::F64)), Scalar::F32);
  }
  const Pair excess = sum(expInPairs(w, larger, 1), expInPairs(w, smaller, 0));
  return log1p(w, excess.high + excess.low);
}

}  // namespace

Node logaddexp(const Reals& w, Node a, Node b) {
  const Node larger = select(a < b, b, a);
  const Node smaller = select(a < b, a, b);
  const Node gain = gainOver(w, larger, smaller);
  const Node ordinary = larger + gain;
  if (w.fastMath()) return ordinary;
  const auto longPath = [&](Node x, Node y) { return withTwiceTheDigits(w, x, y); };
  return rarely("cancellation", abs(ordinary) < gain, larger, smaller, longPath, ordinary);
}

}  // namespace ks::formula
