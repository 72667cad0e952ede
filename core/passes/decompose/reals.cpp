#include "passes/decompose/reals.h"

#include <numbers>

namespace ks::formula {

Reals::Reals(Node model, const Settings& settings)
    : model_(model),
      format_(formatOf(model.dtype().scalar)),
      settings_(settings),
      target_(*settings.target) {}

// Through i32, because AVX2 cannot convert a vector of i64.
Node Reals::toReal(Node small) const { return cast(cast(small, Scalar::I32), model_.dtype().scalar); }

std::vector<double> Reals::pieces(const Digits& constant, int count, int spareBits) const {
  std::vector<double> found;
  Wide rest(constant[0], constant[1]);
  for (int i = 0; i < count; ++i) {
    const int lastPlace = std::ilogb(rest.high) - fractionBits() + (i + 1 < count ? spareBits : 0);
    found.push_back(std::ldexp(std::round(std::ldexp(rest.high, -lastPlace)), lastPlace));
    rest = rest - found.back() + (i == 0 ? constant[2] : 0);
  }
  return found;
}

Node Reals::mulAdd(Operand a, Operand b, Operand c) const {
  return target_.hasFma ? make(Op::MulAcc, {a, b, c}) : a * b + c;
}

/// Whether a residual can be worked out with no overflow, and with no denormal that matters.
Node Reals::isSafeToRefine(Node small, Node large) const {
  return (std::ldexp(lowestNormal(), fractionBits() + 4) < small) & (large < std::ldexp(1, bias() - 1));
}

Node Reals::quotient(Node a, Node b) const {
  const Node rough = a / b;
  if (!isForDriver() || fastMath()) return rough;
  return select(isSafeToRefine(a, b), rough + residual(a, rough, b) / b, rough);
}

Node Reals::root(Node x) const {
  const Node rough = make(Op::Sqrt, {x});
  if (!isForDriver() || fastMath()) return rough;
  return select(isSafeToRefine(x, x), rough + residual(x, rough, rough) / (rough + rough), rough);
}

Node Reals::isZero(Node x) const { return avoidsDenormals() ? equal(asSigned(x) << 1, 0) : equal(x, 0); }
Node Reals::isPositive(Node x) const { return avoidsDenormals() ? 0 < asSigned(x) : 0 < x; }

Node Reals::keepTiny(Node x, Node y) const {
  return select(abs(x) < std::ldexp(1, -fractionBits() - 3), x, y);
}

Whole Reals::nearest(Node x, double factor, int offset) const {
  // Floats as large as this are 1 apart, so adding it rounds, and leaves the integer in the sum's low bits.
  const double shifter = std::ldexp(1.5, fractionBits()) + offset;
  const Node shifted = factor == 1 ? x + shifter : mulAdd(x, factor, shifter);
  const Node bits = asUnsigned(shifted);
  // A driver's own compiler may take (y + c) - c for y.
  return {isForDriver() ? toReal(bits - bitsOf(shifter)) : shifted - shifter, bits};
}

Node Reals::powerOfTwo(const Whole& exponent) const { return fromBits(exponent.bits << fractionBits()); }

Node Reals::scaled(Node x, const Whole& exponent) const {
  const Node bothBiased = exponent.bits + bias();
  const Node half = bothBiased >> 1 << fractionBits();
  return scaled(x, fromBits(half), fromBits((bothBiased << fractionBits()) - half));
}

Node Reals::scaled(Node x, Node first, Node second) const {
  const Node result = x * first * second;
  if (!avoidsDenormals()) return result;
  // A denormal's bits are the number of the smallest ones in it.
  const Node units = abs(x * first) * std::ldexp(1, fractionBits()) * (second * (1 / lowestNormal()));
  const Node bits = cast(make(Op::Round, {units}), asUnsigned(x).dtype().scalar);
  return select(abs(result) < lowestNormal(), flipSign(fromBits(bits), x), result);
}

std::pair<Node, Node> Reals::moderating(Node x) const {
  const Node power = clamp(fromBits(asSigned(x) & bitsOf(kInfinity)), lowestNormal(), 1 / lowestNormal());
  return {fromBits(2 * bitsOf(1) - asSigned(power)), power};
}

Node Reals::exponentOf(Node x) const {
  return (asSigned(x) - bitsOf(std::numbers::sqrt2 / 2)) >> fractionBits();
}

Scientific Reals::scientific(Node x) const {
  const auto ofNormal = [&](Node normal) -> Scientific {
    const Node exponent = exponentOf(normal);
    return {toReal(exponent), fromBits(asSigned(normal) - (exponent << fractionBits()))};
  };
  if (fastMath()) return ofNormal(x);
  const Node isDenormal = x < lowestNormal();
  const int shift = avoidsDenormals() ? bias() - 1 + fractionBits() : fractionBits();
  const Node raised = avoidsDenormals() ? cast(asSigned(x), x.dtype().scalar) : x * std::ldexp(1, shift);
  const auto [exponent, mantissa] = ofNormal(select(isDenormal, raised, x));
  return {exponent - select(isDenormal, real(shift), 0), mantissa};
}

Pair Reals::pair(Wide constant) const {
  const Node high = real(constant.high);
  return {high, real((constant - high.real()).high)};
}

Pair Reals::exactProduct(Node a, Node b) const {
  const Node rounded = a * b;
  if (fuses()) return {rounded, mulAdd(a, b, -rounded)};
  // Dekker's way: the products of half the digits are exact.
  const auto halves = [&](Node x) -> Pair {
    const int64_t unit = int64_t{1} << (fractionBits() / 2 + 1);
    const Node high = fromBits((asSigned(x) + unit / 2) & -unit);
    return {high, x - high};
  };
  const Pair x = halves(a);
  const Pair y = halves(b);
  return {rounded, mulAdd(x.low, y.low,
                          mulAdd(x.low, y.high, mulAdd(x.high, y.low, mulAdd(x.high, y.high, -rounded))))};
}

Pair Reals::product(const Pair& a, Node b) const {
  const Pair highs = exactProduct(a.high, b);
  return {highs.high, mulAdd(a.low, b, highs.low)};
}

Pair Reals::product(const Pair& a, const Pair& b) const {
  const Pair most = product(a, b.high);
  return {most.high, mulAdd(a.high, b.low, most.low)};
}

Node Reals::residual(Node a, Node q, Node b) const {
  if (fuses()) return mulAdd(-q, b, a);
  const Pair taken = exactProduct(q, b);
  return a - taken.high - taken.low;
}

Pair exactSum(Node a, Node b) {
  const Node rounded = a + b;
  const Node ofB = rounded - a;
  return {rounded, (a - (rounded - ofB)) + (b - ofB)};
}

Pair exactOrderedSum(Node large, Node small) {
  const Node rounded = large + small;
  return {rounded, small - (rounded - large)};
}

Pair sum(const Pair& a, const Pair& b) {
  const Pair highs = exactSum(a.high, b.high);
  return {highs.high, highs.low + (a.low + b.low)};
}

}  // namespace ks::formula
