/// sinh, cosh and tanh, arranged so that nothing cancels near 0 and nothing overflows before the result does.

#include <numbers>

#include "passes/decompose/math/functions.h"
#include "passes/decompose/math/polynomial.h"

namespace ks::formula {
namespace {

using std::numbers::ln2;

constexpr Fit kSinhTail{[](Wide z) { return Sample{sinhTail(z), z.high}; }, 0, 0.35 * 0.35, 2, 5};
constexpr Fit kCoshTail{[](Wide z) { return Sample{coshTail(z), z.high}; }, 0, 0.35 * 0.35, 3, 6};
constexpr Fit kHalfCothTail{[](Wide z) { return Sample{cothTail(z) / -2, z.high}; }, 0, ln2 * ln2 / 16, 2, 5};

/// With |x| = n ln 2 + r and u = sign * 4^-n,
///   (e^|x| + sign * e^-|x|) / 2 = 2^(n - 1) ((1 + u) cosh r + (1 - u) sinh r).
Node meanOfExponentials(const Reals& w, Node x, double sign) {
  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 2);
  const Node a = min(abs(x), w.pick(90, 711));
  const Whole n = w.nearestExponent(a, 1 / ln2);
  const Node r = w.mulAdd(n.value, -ln2Pieces[1], w.mulAdd(n.value, -ln2Pieces[0], a));
  const Node z = r * r;
  const Node odd = w.mulAdd(r * z, polynomial<kSinhTail>(w, z), r);
  const Node even = z * polynomial<kCoshTail>(w, z);

  const Node u = w.powerOfTwo(w.nearestExponent(min(n.value, w.fractionBits()), -2));
  const Node ofEven = sign > 0 ? 1 + u : 1 - u;
  const Node ofOdd = sign > 0 ? 1 - u : 1 + u;
  return w.scaled(ofEven + w.mulAdd(ofOdd, odd, ofEven * even), {n.value - 1, n.bits - 1});
}

/// With x = n ln 2 / 2 + r and a = r / (e^-2r - 1) = -(r coth r + r) / 2,
///   tanh x = (e^2x - 1) / (e^2x + 1) = ((1 - 2^n) a + r) / ((-1 - 2^n) a - r).
/// Returns r, a, 2^n and that numerator. One part of ln 2 is enough, because tanh flattens faster than
/// the error in r grows.
std::array<Node, 4> tanhParts(const Reals& w, Node x) {
  const Whole n = w.nearestExponent(x, 2 / ln2);
  const Node power = w.powerOfTwo(n);
  const Node r = w.mulAdd(n.value, -ln2 / 2, x);
  const Node a = w.mulAdd(w.mulAdd(polynomial<kHalfCothTail>(w, r * r), r, -0.5), r, -0.5);
  return {r, a, power, w.mulAdd(1 - power, a, r)};
}

}  // namespace

Node sinh(const Reals& w, Node x) { return flipSign(meanOfExponentials(w, x, -1), x); }
Node cosh(const Reals& w, Node x) { return meanOfExponentials(w, x, 1); }

/// Nothing in the quotient cancels near 0, where n is 0, and its signs are chosen so that -0 stays -0.
Node tanh(const Reals& w, Node x) {
  const double whereOne = w.pick(10, 20);
  if (w.fuses() && !w.isForDriver()) {
    const auto [r, a, power, numerator] = tanhParts(w, clamp(x, -whereOne, whereOne));
    return numerator / w.mulAdd(-1 - power, a, -r);
  }
  // Rounded products would add up to more than 4 ULP near 1. For x >= 0 they cancel if the denominator
  // is made from the numerator.
  const auto [r, a, power, numerator] = tanhParts(w, min(abs(x), whereOne));
  return flipSign(w.quotient(numerator, w.mulAdd(a + r, -2, numerator)), x);
}

}  // namespace ks::formula
