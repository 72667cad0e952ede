/// `mulacc` with its single rounding, on a processor without FMA. The method is from Boldo and Melquiond,
/// "Emulation of a FMA and correctly rounded sums: proved algorithms using rounding to odd".

#include "passes/decompose/groups.h"
#include "passes/decompose/reals.h"

namespace ks::formula {
namespace {

/// a + b if that is a float, else the neighbour whose last bit is set. No later rounding takes it for a tie.
Node sumRoundedToOdd(Node a, Node b) {
  const auto [rounded, error] = exactSum(a, b);
  const Node bits = asSigned(rounded);
  const Node truncated = select((bits ^ asSigned(error)) < 0, bits - 1, bits);
  return select(0 < abs(error), bitsLike(a, truncated | 1), rounded);
}

/// The product of two f32 is exact in f64.
Node ofSingles(Node a, Node b, Node c) {
  const auto wide = [](Node x) { return cast(x, Scalar::F64); };
  return cast(sumRoundedToOdd(wide(a) * wide(b), wide(c)), Scalar::F32);
}

/// x * 2^exponent. If that is a denormal, x.high is rounded again, and x.low decides what looks like a tie.
Node scaledOnce(const Reals& w, const Pair& x, Node exponent) {
  constexpr double kBeyondAll = 1400;
  const Node n = clamp(exponent, -kBeyondAll, kBeyondAll);
  const Whole up = w.nearestExponent(n);
  const Whole down = w.nearestExponent(-n);
  const Node rounded = w.scaled(x.high, up);
  const Node lost = x.high - w.scaled(rounded, down);
  const Node unit = w.scaled(w.real(std::numeric_limits<double>::denorm_min()), down);
  const Node wasNoTie = equal(abs(lost + lost), unit) & (0 < lost * x.low);
  return select(wasNoTie, w.scaled(x.high + lost, up), rounded);
}

/// Works on mantissas, so that nothing overflows or underflows on the way.
Node ofDoubles(const Reals& w, Node a, Node b, Node c) {
  const auto parts = [&](Node x) {
    const Scientific magnitude = w.scientific(abs(x));
    return Scientific{magnitude.exponent, flipSign(magnitude.mantissa, x)};
  };
  const Scientific x = parts(a);
  const Scientific y = parts(b);
  const Scientific z = parts(c);
  const Node exponent = x.exponent + y.exponent;
  const Node gap = z.exponent - exponent;
  constexpr double kApart = 120;  // Beyond this, the smaller term matters by its sign at most.
  const Node addend = z.mantissa * w.powerOfTwo(w.nearestExponent(clamp(gap, -kApart, kApart)));

  const Pair product = w.exactProduct(x.mantissa, y.mantissa);
  const Pair most = exactSum(addend, product.high);
  const Node general = scaledOnce(w, exactSum(most.high, sumRoundedToOdd(most.low, product.low)), exponent);

  const auto isOrdinary = [](Node value) { return (0 < abs(value)) & (abs(value) < kInfinity); };
  const Node ofOrdinaryFactors =
      select(equal(c, 0), a * b, select(isOrdinary(c) & (gap < kApart), general, c));
  return select(isOrdinary(a) & isOrdinary(b), ofOrdinaryFactors, a * b + c);
}

Rewrite emulate(Node node, const Settings& settings) {
  if (settings.target->hasFma) return decline("the target has an instruction for it");
  if (node.dtype().isNarrowFloat()) return decline("it is not in f32 yet");
  if (node.dtype().scalar == Scalar::F32) return ofSingles(node[0], node[1], node[2]);
  const Settings strict{.target = settings.target};  // The step is exact, with --fast-math too.
  return ofDoubles(Reals(node, strict), node[0], node[1], node[2]);
}

}  // namespace

std::vector<Rule> multiplyAddRules() {
  return {requiredRule("emulate_multiply_add",
                       "Without FMA, the exact product is added with a rounding to odd, which the last "
                       "rounding does not feel.",
                       {Op::MulAcc}, emulate)};
}

}  // namespace ks::formula
