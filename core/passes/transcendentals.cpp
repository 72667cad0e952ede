#include "passes/transcendentals.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>

#include "ir/build.h"
#include "passes/polynomial.h"

namespace ks {
namespace {

using std::numbers::ln2;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// What differs between f32 and f64.
struct Format {
  Scalar integer;  ///< Of the same width.
  int fractionBits;
  int bias;
  int64_t sqrtHalfBits;
  /// ln 2 in two parts. The first is so short that its product with any exponent is exact.
  double ln2High;
  double ln2Low;
  double expLowest;  ///< Where exp has reached 0 and infinity, and tanh 1.
  double expHighest;
  double tanhHighest;
  size_t expTerms;  ///< The fewest that keep the polynomial's own error below 1 ULP.
  size_t tanhTerms;
  size_t logTerms;
};

constexpr Format kSingle{.integer = Scalar::I32,
                         .fractionBits = 23,
                         .bias = 127,
                         .sqrtHalfBits = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2),
                         .ln2High = 0x1.62e4p-1,
                         .ln2Low = ln2 - 0x1.62e4p-1,
                         .expLowest = -105,
                         .expHighest = 89,
                         .tanhHighest = 10,
                         .expTerms = 7,
                         .tanhTerms = 2,
                         .logTerms = 3};
constexpr Format kDouble{.integer = Scalar::I64,
                         .fractionBits = 52,
                         .bias = 1023,
                         .sqrtHalfBits = std::bit_cast<int64_t>(std::numbers::sqrt2 / 2),
                         .ln2High = 0x1.62e42fefa2p-1,
                         .ln2Low = 0x1.9ef35793c7673p-41,
                         .expLowest = -746,
                         .expHighest = 710,
                         .tanhHighest = 20,
                         .expTerms = 13,
                         .tanhTerms = 5,
                         .logTerms = 7};

// The polynomials.

constexpr int kSeriesTerms = 20;  // More would not change a double.

/// 1/first! + x/(first + step)! + x^2/(first + 2 step)! + ...
Polynomial inverseFactorials(int first, int step) {
  Polynomial series;
  double factorial = 1;
  for (int n = 0; series.size() < kSeriesTerms; factorial *= ++n) {
    if (n >= first && (n - first) % step == 0) series.push_back(1 / factorial);
  }
  return series;
}

/// e^r, for |r| <= ln 2. The constant term stays 1, so that e^0 is exact.
Polynomial expPolynomial(size_t terms) {
  Polynomial result = economised(inverseFactorials(1, 1), -ln2, ln2, terms);
  result.insert(result.begin(), 1);
  return result;
}

/// (1 - r coth r) / (2 r^2) as a function of r^2, for |r| <= ln 2 / 4.
Polynomial cothPolynomial(size_t terms) {
  Polynomial series = quotient(inverseFactorials(0, 2), inverseFactorials(1, 2));  // cosh r / (sinh r / r)
  series.erase(series.begin());
  for (double& coefficient : series) coefficient /= -2;
  return economised(series, 0, ln2 * ln2 / 16, terms);
}

/// (2 atanh s - 2 s) / s^3 as a function of s^2, for |s| <= 3 - 2 sqrt 2.
Polynomial atanhPolynomial(size_t terms) {
  constexpr double kLargest = 3 - 2 * std::numbers::sqrt2;
  Polynomial series;
  for (int n = 0; n < kSeriesTerms; ++n) series.push_back(2.0 / (2 * n + 3));
  return economised(series, 0, kLargest * kLargest, terms);
}

// The formulas.

/// Writes formulas in one float dtype for one target.
class Writer {
 public:
  Writer(Node node, const Settings& settings)
      : graph_(node.graph()),
        dtype_(node.dtype()),
        format_(dtype_.scalar == Scalar::F32 ? kSingle : kDouble),
        hasFma_(settings.target && settings.target->hasFma),
        alwaysFuses_(hasFma_ && settings.target->family != Family::Vulkan),
        isGpu_(settings.target && settings.target->isGpu()) {}

  /// e^x = e^r * 2^n * 2^n, where x = 2 n ln 2 + r. Two factors reach the denormals and infinity, and two
  /// equal ones save more instructions than the wider r costs.
  Node exp(Node input) {
    const Node x = clamp(input, format_.expLowest, format_.expHighest);
    const auto [n, power] = nearestInteger(x, 1 / (2 * ln2));
    const Node r = mulAdd(n, real(-2 * format_.ln2Low), mulAdd(n, real(-2 * format_.ln2High), x));
    return horner(expPolynomial(format_.expTerms), r) * power * power;
  }

  /// Nothing in the quotient cancels near 0, where n is 0, and its signs are chosen so that -0 stays -0.
  Node tanh(Node x) {
    if (alwaysFuses_) {
      const auto [r, a, power, numerator] = tanhParts(clamp(x, -format_.tanhHighest, format_.tanhHighest));
      return apply(Op::FDiv, {numerator, mulAdd(real(-1) - power, a, apply(Op::Neg, {r}))});
    }
    // Rounded products would add up to more than 4 ULP near 1. For x >= 0 they cancel if the denominator
    // is made from the numerator.
    const Node isNegative = less(x, real(0));
    const auto withSign = [&](Node y) { return where(isNegative, apply(Op::Neg, {y}), y); };
    const auto [r, a, power, numerator] = tanhParts(apply(Op::Min, {withSign(x), real(format_.tanhHighest)}));
    return withSign(apply(Op::FDiv, {numerator, mulAdd(a + r, real(-2), numerator)}));
  }

  /// With x = 2^n (1 + f) and s = f / (2 + f), log x = n ln 2 + 2 atanh s. As 2 s = f - s f, the largest
  /// term is the exact f, and the division's error reaches only the small ones.
  Node log(Node x) {
    const auto [n, mantissa] = splitExponent(x);
    const Node f = mantissa - real(1);
    const Node s = apply(Op::FDiv, {f, mantissa + real(1)});
    const Node square = s * s;
    const Node tail = mulAdd(horner(atanhPolynomial(format_.logTerms), square), square, apply(Op::Neg, {f}));
    const Node small = mulAdd(s, tail, n * real(format_.ln2Low));
    const Node finite = mulAdd(n, real(format_.ln2High), f + small);

    const Node ofPositive = where(less(x, real(kInfinity)), finite, x);
    const Node ofOthers = where(apply(Op::Eq, {x, real(0)}), real(-kInfinity), real(NAN));
    return where(less(real(0), x), ofPositive, ofOthers);
  }

 private:
  /// With x = n ln 2 / 2 + r and a = r / (e^-2r - 1) = -(r coth r + r) / 2,
  ///   tanh x = (e^2x - 1) / (e^2x + 1) = ((1 - 2^n) a + r) / ((-1 - 2^n) a - r).
  /// Returns r, a, 2^n and that numerator. One part of ln 2 is enough, because tanh flattens faster than
  /// the error in r grows.
  std::array<Node, 4> tanhParts(Node x) {
    const auto [n, power] = nearestInteger(x, 2 / ln2);
    const Node r = mulAdd(n, real(-ln2 / 2), x);
    const Node even = horner(cothPolynomial(format_.tanhTerms), r * r);
    const Node a = mulAdd(mulAdd(even, r, real(-0.5)), r, real(-0.5));
    return {r, a, power, mulAdd(real(1) - power, a, r)};
  }

  /// The integer n that is nearest to x * factor, and 2^n.
  std::pair<Node, Node> nearestInteger(Node x, double factor) {
    // Floats as large as this are 1 apart, so adding it rounds, and leaves n + bias in the sum's low bits.
    const double shifter = std::ldexp(1.5, format_.fractionBits) + format_.bias;
    const Node sum = mulAdd(x, real(factor), real(shifter));
    const Node power = fromBits(apply(Op::Shl, {bitsOf(sum), integer(format_.fractionBits)}));
    if (!isGpu_) return {sum - real(shifter), power};
    // A driver's own compiler may take (y + c) - c for y.
    const Node biased = apply(Op::And, {bitsOf(sum), integer(2 * format_.bias + 1)});
    return {toReal(biased - integer(format_.bias)), power};
  }

  /// The n and m with x = 2^n m and sqrt(1/2) <= m < sqrt 2, for a positive and finite x.
  std::pair<Node, Node> splitExponent(Node x) {
    const int shift = format_.fractionBits;
    const Node isDenormal = less(x, real(std::ldexp(1, 1 - format_.bias)));
    const Node bits = bitsOf(where(isDenormal, x * real(std::ldexp(1, shift)), x));
    const Node n = apply(Op::Shr, {bits - integer(format_.sqrtHalfBits), integer(shift)});
    const Node mantissa = fromBits(bits - apply(Op::Shl, {n, integer(shift)}));
    return {toReal(n) - where(isDenormal, real(shift), real(0)), mantissa};
  }

  Node horner(const Polynomial& polynomial, Node x) {
    Node sum;
    for (const double coefficient : polynomial | std::views::reverse) {
      sum = sum ? mulAdd(sum, x, real(coefficient)) : real(coefficient);
    }
    return sum;
  }

  /// A NaN passes through.
  Node clamp(Node x, double low, double high) {
    const Node raised = apply(Op::Max, {x, real(low)});
    return apply(Op::Min, {raised, real(high)});
  }

  [[nodiscard]] Node mulAdd(Node a, Node b, Node c) const {
    return hasFma_ ? apply(Op::MulAcc, {a, b, c}) : a * b + c;
  }
  static Node less(Node a, Node b) { return apply(Op::Lt, {a, b}); }
  Node real(double value) { return graph_.real(dtype_, value); }
  Node integer(int64_t value) { return graph_.integer(dtype_.withScalar(format_.integer), value); }
  [[nodiscard]] Node bitsOf(Node x) const { return bitcast(x, format_.integer); }
  [[nodiscard]] Node fromBits(Node bits) const { return bitcast(bits, dtype_.scalar); }
  /// Through i32, because AVX2 cannot convert a vector of i64.
  [[nodiscard]] Node toReal(Node small) const { return cast(cast(small, Scalar::I32), dtype_.scalar); }

  Graph& graph_;
  DType dtype_;
  const Format& format_;
  bool hasFma_;
  bool alwaysFuses_;  ///< Vulkan lets a driver round the product of an FMA.
  bool isGpu_;
};

Rule expansion(std::string name, std::string comment, Op op, Node (Writer::*formula)(Node)) {
  const auto expand = [formula](Node node, const Settings& settings) -> Rewrite {
    Writer writer(node, settings);
    return (writer.*formula)(node[0]);
  };
  return {.name = std::move(name),
          .comment = std::move(comment),
          .ops = {op},
          .apply = expand,
          .exactness = Exactness::Approximating,
          .required = true};
}

}  // namespace

std::vector<Rule> transcendentalRules() {
  return {
      expansion("expand_exp",
                "exp is a power of two, built from bits, times a polynomial in what is left over.", Op::Exp,
                &Writer::exp),
      expansion("expand_tanh", "tanh is (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0.",
                Op::Tanh, &Writer::tanh),
      expansion("expand_log", "log is the float's exponent times ln 2, plus a short series in its mantissa.",
                Op::Log, &Writer::log),
  };
}

}  // namespace ks
