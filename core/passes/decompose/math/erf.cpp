/// erf: an odd polynomial below 1, and 1 - P^4 above. The fourth root of 1 - erf falls gently enough for a
/// polynomial P, so no exponential is needed.

#include "passes/decompose/math/functions.h"
#include "passes/decompose/math/polynomial.h"

namespace ks::formula {
namespace {

/// erf(x) / x of z = x^2, from a series whose terms are all positive.
Wide erfSlope(Wide z) {
  const Wide rising = series(z, [](double) { return 2.0; }, [](double n) { return 2 * n + 3; });
  return rising / (1 + z * expSlope(z)) / (Wide(kHalfPi[0], kHalfPi[1]) / 2).root();
}

/// The fourth root of 1 - erf(1 + u). An error in it counts as much as its cube.
Sample rootOfComplement(Wide u) {
  const Wide x = 1 + u;
  const Wide root = (1 - x * erfSlope(x * x)).root().root();
  return {root, (root * root * root).high};
}

// From these on, erf rounds to 1.
constexpr double kSingleEnd = 4.1;
constexpr double kDoubleEnd = 6.1;

constexpr Fit kNear{[](Wide z) { return Sample{erfSlope(z) - 1}; }, 0, 1, 7, 12};
constexpr Fit kSingleFar{rootOfComplement, 0, kSingleEnd - 1, 9, 0};
constexpr Fit kDoubleFar{rootOfComplement, 0, kDoubleEnd - 1, 0, 22};

}  // namespace

Node erf(const Reals& w, Node x) {
  const Node a = min(abs(x), w.pick(kSingleEnd, kDoubleEnd));
  const Node near = w.mulAdd(a, polynomial<kNear>(w, a * a), a);
  const Node root = w.isSingle() ? polynomial<kSingleFar>(w, a - 1) : polynomial<kDoubleFar>(w, a - 1);
  const Node square = root * root;
  return flipSign(select(a < 1, near, w.mulAdd(-square, square, 1)), x);
}

}  // namespace ks::formula
