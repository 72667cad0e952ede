/// exp, exp2 and expm1: a power of two, built from bits, times a polynomial in what is left over.

#include <numbers>

#include "passes/decompose/math/functions.h"
#include "passes/decompose/math/polynomial.h"

namespace ks::formula {
namespace {

using std::numbers::ln2;

// The constant terms stay out of the fits, so that e^0 is exactly 1. The weights make the errors relative.

constexpr Fit kExpSlope{[](Wide r) { return Sample{expSlope(r), (r / (1 + r * expSlope(r))).high}; }, -ln2,
                        ln2, 7, 13};
constexpr Fit kExpTail{[](Wide r) { return Sample{expTail(r), r.high}; }, -0.35, 0.35, 5, 11};

/// (2^r - 1) / r
constexpr Fit kExp2Slope{[](Wide r) {
                           constexpr Wide kFactor(kLn2[0], kLn2[1]);
                           return Sample{kFactor * expSlope(r * kFactor), r.high};
                         },
                         -0.5, 0.5, 6, 11};

double highestExpArgument(const Reals& w) { return w.pick(89, 710); }

/// e^x = 2^exponent (1 + excess)
struct Exponential {
  Whole exponent;
  Node excess;
};

/// `low` may be none. The reduced argument stays in two parts, so that only the last sum rounds much.
Exponential exponential(const Reals& w, Node high, Node low) {
  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 2);
  const Whole n = w.nearestExponent(high, 1 / ln2);
  const Node exact = w.mulAdd(n.value, -ln2Pieces[0], high);
  const Node small = low ? w.mulAdd(n.value, -ln2Pieces[1], low) : n.value * -ln2Pieces[1];
  const Node r = exact + small;
  return {n, exact + w.mulAdd(r * r, polynomial<kExpTail>(w, r), small)};
}

}  // namespace

/// e^x = e^r * 2^n * 2^n, where x = 2 n ln 2 + r. Two factors reach the denormals and infinity, and two
/// equal ones save more instructions than the wider r costs.
Node exp(const Reals& w, Node x) {
  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 2);
  // There the bits of 2^n are those of 0, so a masked score of -inf does not meet a slow underflow.
  const Node clamped = clamp(x, -2 * ln2 * w.bias(), highestExpArgument(w));
  const Whole n = w.nearestExponent(clamped, 1 / (2 * ln2));
  const Node r = w.mulAdd(n.value, -2 * ln2Pieces[1], w.mulAdd(n.value, -2 * ln2Pieces[0], clamped));
  return w.scaled(w.mulAdd(polynomial<kExpSlope>(w, r), r, 1), w.powerOfTwo(n), w.powerOfTwo(n));
}

Node exp2(const Reals& w, Node x) {
  const Node clamped = clamp(x, -w.bias() - w.fractionBits() - 2, w.bias() + 1);
  const Whole n = w.nearestExponent(clamped);
  const Node r = clamped - n.value;
  return w.scaled(w.mulAdd(polynomial<kExp2Slope>(w, r), r, 1), n);
}

/// 2^n excess + (2^n - 1), in halves, because 2^n may overflow where the result does not.
Node expm1(const Reals& w, Node x) {
  const double whereMinusOne = -(w.fractionBits() + 3) * ln2;
  const auto [n, excess] = exponential(w, clamp(x, whereMinusOne, highestExpArgument(w)), {});
  const Node half = w.powerOfTwo({n.value - 1, n.bits - 1});
  return w.keepTiny(x, w.mulAdd(half, excess, half - 0.5) * 2);
}

Node expOfPair(const Reals& w, const Pair& x) {
  const auto [n, excess] = exponential(w, clamp(x.high, lowestExpArgument(w), highestExpArgument(w)), x.low);
  return w.scaled(excess + 1, n);
}

}  // namespace ks::formula
