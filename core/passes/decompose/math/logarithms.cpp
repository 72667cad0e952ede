/// The logarithms: with x = 2^n (1 + f), log x = n ln 2 + log(1 + f).

#include <numbers>

#include "passes/decompose/math/functions.h"
#include "passes/decompose/math/polynomial.h"

namespace ks::formula {
namespace {

using std::numbers::sqrt2;

constexpr Digits kLog10Of2{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};

/// With s = f / (2 + f), log(1 + f) = 2 atanh s. This is the most that z = s^2 can be.
constexpr double kHighestZ = (3 - 2 * sqrt2) * (3 - 2 * sqrt2);

/// (2 atanh s - 2 s) / s^3
Wide atanhTail(Wide z) {
  return 2 * series(z, [](double n) { return 2 * n + 3; }, [](double n) { return 2 * n + 5; }) / 3;
}

/// (log(1 + f) - f) / f^2
Wide logTail(Wide f) {
  return series(-f, [](double n) { return n + 2; }, [](double n) { return n + 3; }) / -2;
}

constexpr Fit kLogTail{[](Wide f) { return Sample{logTail(f), f.high}; }, sqrt2 / 2 - 1, sqrt2 - 1, 8, 20};
constexpr Fit kAtanhTail{[](Wide z) { return Sample{atanhTail(z), z.high}; }, 0, kHighestZ, 3, 7};
constexpr Fit kAtanhBeyondCube{
    [](Wide z) { return Sample{(atanhTail(z) - atanhTail(0)) / z, z.high * z.high}; }, 0, kHighestZ, 3, 7};

/// log(1 + f) - f, as two factors. The large term f stays exact.
std::pair<Node, Node> correction(const Reals& w, Node f) {
  if (w.isSingle()) return {f * f, polynomial<kLogTail>(w, f)};
  // In f64, a division saves 13 terms. As 2 s = f - s f, its error reaches only the small ones.
  const Node s = f / (f + 2);
  const Node z = s * s;
  return {s, w.mulAdd(polynomial<kAtanhTail>(w, z), z, -f)};
}

Node logOfMantissa(const Reals& w, Node mantissa) {
  const Node f = mantissa - 1;
  const auto [a, b] = correction(w, f);
  return w.mulAdd(a, b, f);
}

Node naturalLog(const Reals& w, Node n, Node f) {
  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 2);
  const auto [a, b] = correction(w, f);
  return w.mulAdd(n, ln2Pieces[0], f + w.mulAdd(a, b, n * ln2Pieces[1]));
}

/// `ordinary` for a positive and finite x, and else what every logarithm gives.
Node withSpecialValues(const Reals& w, Node x, Node ordinary) {
  if (w.fastMath()) return ordinary;
  return select(w.isPositive(x), select(x < kInfinity, ordinary, x),
                select(w.isZero(x), w.real(-kInfinity), kNan));
}

}  // namespace

Node log(const Reals& w, Node x) {
  const auto [n, mantissa] = w.scientific(x);
  return withSpecialValues(w, x, naturalLog(w, n, mantissa - 1));
}

Node log2(const Reals& w, Node x) {
  const auto [n, mantissa] = w.scientific(x);
  return withSpecialValues(w, x, w.mulAdd(logOfMantissa(w, mantissa), std::numbers::log2e, n));
}

Node log10(const Reals& w, Node x) {
  const std::vector<double> pieces = w.piecesForExponent(kLog10Of2, 2);
  const auto [n, mantissa] = w.scientific(x);
  const Node small = w.mulAdd(logOfMantissa(w, mantissa), std::numbers::log10e, n * pieces[1]);
  return withSpecialValues(w, x, w.mulAdd(n, pieces[0], small));
}

/// The rounded 1 + x gives only n. Then f = x / 2^n + (1 / 2^n - 1) has all the digits of x.
Node log1p(const Reals& w, Node x) {
  const Node n = w.exponentOf(x + 1);
  const Node shift = n << w.fractionBits();
  const Node fourOverPower = w.fromBits(w.bitsOf(4) - shift);  // 1 / 2^n may be a denormal.
  const Node f = w.fromBits(asSigned(x) - shift) + w.mulAdd(fourOverPower, 0.25, -1);
  const Node ordinary = naturalLog(w, w.toReal(n), f);
  return w.fastMath() ? ordinary : w.keepTiny(x, withSpecialValues(w, x + 1, ordinary));
}

/// 2 s + s^3 (2/3 + z P(z)), with all but P in pairs.
Pair logAsPair(const Reals& w, Node x) {
  const auto [n, mantissa] = w.scientific(x);
  const Node f = mantissa - 1;
  const Pair divisor = exactOrderedSum(w.real(2), f);
  const Node inverse = 1 / divisor.high;
  const Node s = f * inverse;
  const Node lowOfS = w.mulAdd(-s, divisor.low, w.residual(f, s, divisor.high)) * inverse;

  const Pair z = w.exactProduct(s, s);
  const Pair twoThirds = w.pair(Wide(2) / 3);
  const Pair factor = exactOrderedSum(
      twoThirds.high, w.mulAdd(polynomial<kAtanhBeyondCube>(w, z.high), z.high, twoThirds.low));
  const Pair tail = w.product(w.product(z, s), factor);
  const Node slope = w.mulAdd(w.mulAdd(z.high, 2, 2), z.high, 2);  // Of 2 atanh s.
  const Pair ofMantissa = exactOrderedSum(s + s, tail.high);

  const std::vector<double> ln2Pieces = w.piecesForExponent(kLn2, 2);
  const Pair total = exactOrderedSum(n * ln2Pieces[0], ofMantissa.high);
  const Node low =
      w.mulAdd(n, ln2Pieces[1], total.low + (ofMantissa.low + w.mulAdd(lowOfS, slope, tail.low)));
  return {withSpecialValues(w, x, total.high), low};
}

}  // namespace ks::formula
