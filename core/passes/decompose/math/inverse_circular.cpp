/// asin, acos, atan and atan2: a symmetry brings the argument near 0, where a polynomial serves.

#include <numbers>

#include "passes/decompose/math/functions.h"
#include "passes/decompose/math/polynomial.h"

namespace ks::formula {
namespace {

using std::numbers::pi;

/// (asin s - s) / s^3 of z = s^2.
Wide asinTail(Wide z) {
  return series(
             z, [](double n) { return (2 * n + 3) * (2 * n + 3); },
             [](double n) { return (2 * n + 4) * (2 * n + 5); }) /
         6;
}

/// (atan t - t) / t^3 of z = t^2, from Euler's series, which converges quickly up to t = 1.
Wide atanTail(Wide z) {
  const Wide slope =
      series(z / (1 + z), [](double n) { return 2 * n + 2; }, [](double n) { return 2 * n + 3; }) / (1 + z);
  return (slope - 1) / z;
}

constexpr Fit kAsinTail{[](Wide z) { return Sample{asinTail(z), z.high}; }, 0, 0.25, 5, 12};
constexpr Fit kAtanTail{[](Wide z) { return Sample{atanTail(z), z.high}; }, 0, 1, 8, 20};

/// asin |x| up to 1/2, and beyond that half of acos |x|, which is asin sqrt((1 - |x|) / 2).
Node smallArc(const Reals& w, Node x, Node isLarge) {
  const Node z = select(isLarge, w.mulAdd(abs(x), -0.5, 0.5), x * x);
  const Node s = select(isLarge, w.root(z), abs(x));
  return w.mulAdd(s * z, polynomial<kAsinTail>(w, z), s);
}

/// atan t for 0 <= t <= 1, or atan(1 / t) where `isInverted` holds.
Node arcOfSlope(const Reals& w, Node t, Node isInverted) {
  const Node z = t * t;
  const Node arc = w.mulAdd(t * z, polynomial<kAtanTail>(w, z), t);
  return select(isInverted, pi / 2 - arc, arc);
}

}  // namespace

Node asin(const Reals& w, Node x) {
  const Node isLarge = 0.5 < abs(x);
  const Node arc = smallArc(w, x, isLarge);
  return flipSign(select(isLarge, w.mulAdd(arc, -2, pi / 2), arc), x);
}

Node acos(const Reals& w, Node x) {
  const Node isLarge = 0.5 < abs(x);
  const Node arc = flipSign(smallArc(w, x, isLarge), x);
  return select(isLarge, w.mulAdd(arc, 2, select(x < 0, w.real(pi), 0)), pi / 2 - arc);
}

Node atan(const Reals& w, Node x) {
  const Node isSteep = 1 < abs(x);
  return flipSign(arcOfSlope(w, select(isSteep, w.quotient(w.real(1), abs(x)), abs(x)), isSteep), x);
}

Node atan2(const Reals& w, Node y, Node x) {
  const Node isSteep = abs(x) < abs(y);
  Node smaller = select(isSteep, abs(x), abs(y));
  Node larger = select(isSteep, abs(y), abs(x));
  if (w.isForDriver() && !w.fastMath()) {  // Its division is only good for a divisor of moderate size.
    const Node factor = w.moderating(larger).first;
    smaller = smaller * factor;
    larger = larger * factor;
  }
  Node slope = w.quotient(smaller, larger);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  if (!w.fastMath()) slope = select(equal(smaller, larger), select(equal(larger, 0), larger, 1), slope);
  const Node arc = arcOfSlope(w, slope, isSteep);
  return flipSign(select(asSigned(x) < 0, pi - arc, arc), y);
}

}  // namespace ks::formula
