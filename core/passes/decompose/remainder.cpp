/// `fmod`, which is exact: by one division where the quotient is small, else in integers.

#include "passes/decompose/groups.h"
#include "passes/decompose/reals.h"

namespace ks::formula {
namespace {

/// a * b modulo m, between -m and m. Floats give the quotient within a few units, so what it leaves over is
/// small, and wrapping integers have that exactly.
Node productModulo(Node a, Node b, Node m, Scalar real) {
  const Node quotient = cast(cast(a, real) * cast(b, real) / cast(m, real), m.dtype().scalar);
  return make(Op::TMod, {a * b - quotient * m, m});
}

/// With a = i 2^(d + e) and b = m 2^e, the remainder is (i 2^d mod m) 2^e. Squaring gives 2^d mod m.
Node longRemainder(const Reals& w, Node a, Node b) {
  const int shift = w.fractionBits();
  const auto exponentField = [&](Node x) { return max(asSigned(x) >> shift, 1); };
  const auto significand = [&](Node x) { return asSigned(x) - ((exponentField(x) - 1) << shift); };
  const Scalar real = a.dtype().scalar;
  const Node m = max(significand(b), 1);
  const Node d = max(exponentField(a) - exponentField(b), 0);

  const int squarings = w.pick(4, 6);  // The bits of d above these are few enough for a shift.
  Node power = make(Op::TMod, {1 << (d >> squarings & 31), m});
  for (int bit = squarings; bit-- > 0;) power = productModulo(power, power << (d >> bit & 1), m, real);
  const Node rest = productModulo(power, significand(a), m, real);

  const Node units = cast(select(rest < 0, rest + m, rest), real);
  const Node result = units * std::ldexp(1, -shift) * w.fromBits(exponentField(b) << shift);
  return select((a < kInfinity) & (0 < b), result, kNan);
}

Rewrite exactRemainder(Node node, const Settings& settings) {
  if (node.dtype().isNarrowFloat()) return decline("it is not in f32 yet");
  const Reals w(node, settings);
  const Node a = abs(node[0]);
  const Node b = abs(node[1]);
  // The nearest quotient leaves less than b, which a float holds, even if the division was a few ULP off.
  const Node ratio = a / b;
  const Node rest = w.residual(a, make(Op::Round, {ratio}), b);
  Node isOrdinary = ratio < std::ldexp(1, w.fractionBits() - 4);
  if (!w.fuses()) {  // The partial products must neither overflow nor be flushed.
    isOrdinary =
        isOrdinary & (a < std::ldexp(1, w.bias() - 1)) & (std::ldexp(w.lowestNormal(), w.fractionBits()) < b);
  }
  const Node isSmaller = a < b;
  const Node ordinary = select(isSmaller, a, select(rest < 0, rest + b, rest));
  const auto longPath = [&](Node x, Node y) { return longRemainder(w, x, y); };
  return flipSign(rarely("large_quotient", ~(isOrdinary | isSmaller), a, b, longPath, ordinary), node[0]);
}

}  // namespace

std::vector<Rule> remainderRules() {
  return {requiredRule(
      "exact_remainder",
      "a - q * b is exact for a small quotient q. A large one takes modular arithmetic, behind a branch.",
      {Op::FMod}, exactRemainder)};
}

}  // namespace ks::formula
