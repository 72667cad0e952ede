#include "tests/fuzz/programs/totals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ir/build.h"
#include "ir/floats.h"

namespace ks::fuzz {
namespace {

constexpr Allowed kOnlyNan{.nan = true};

/// A finite number that is not 0, as an odd integer times a power of two.
struct OddMultiple {
  explicit OddMultiple(double value) {
    constexpr int kDigits = std::numeric_limits<double>::digits;
    odd = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), kDigits));
    exponent += std::countr_zero(odd) - kDigits;
    odd >>= std::countr_zero(odd);
  }
  uint64_t odd;
  int exponent = 0;
};

/// Integers, and a `max` or `min` of floats, where the order decides only which zero wins.
class Fold final : public Total {
 public:
  Fold(Node node, Latitude latitude) : latitude_(latitude) {
    const Node identity = identityOf(node.graph(), node.combiner(), node.dtype());
    step_ = apply(node.combiner(), {identity, identity});
    total_ = Allowed::only(node.dtype(), eval::cellOf(identity));
  }

  void add(const Allowed& term) override {
    const Allowed before = total_;
    total_ = allowedResults(step_, std::array{before, term}, latitude_);
    if (!step_.dtype().isFloat()) return;
    const Allowed swapped = allowedResults(step_, std::array{term, before}, latitude_);
    total_.include(swapped);
  }

  [[nodiscard]] Allowed result() const override { return total_; }

 private:
  Latitude latitude_;
  Node step_;
  Allowed total_;
};

/// What sums and products of floats share. They are worked out in long doubles.
class Rounded : public Total {
 protected:
  Rounded(Node node, Latitude latitude)
      : dtype_(node.dtype()),
        latitude_(latitude),
        format_(formatOf(node.is(Op::ReduceAxis) && dtype_.isNarrowFloat() ? Scalar::F32 : dtype_.scalar)) {}

  /// Counts a term. False if it is NaN and nothing else, which settles the result.
  bool note(const Allowed& term) {
    ++count_;
    mayBeNan_ = mayBeNan_ || term.nan;
    isNan_ = isNan_ || !term.hasNumbers();
    isFirm_ = isFirm_ && term.isFirm();
    return term.hasNumbers();
  }

  /// (1 + u)^n - 1, for the unit roundoff u (Higham, Accuracy and Stability of Numerical Algorithms, 3.1).
  [[nodiscard]] long double relativeError() const {
    return std::expm1(std::ldexp(static_cast<double>(count_), -digits()));
  }
  [[nodiscard]] int digits() const { return format_.fractionBits + 1; }
  [[nodiscard]] long double lowestNormal() const { return std::ldexp(1.0L, 1 - format_.bias()); }
  /// Below this nothing overflows.
  [[nodiscard]] long double safeLimit() const { return std::ldexp(1.0L, format_.bias()); }

  [[nodiscard]] Allowed finish(long double lowest, long double highest) const {
    Allowed result = Allowed::between(dtype_, lowest, highest);
    result.nan = result.nan || mayBeNan_;
    return flushed(dtype_, result, latitude_);
  }

  DType dtype_;
  Latitude latitude_;
  bool isNan_ = false;
  bool isFirm_ = true;
  int64_t count_ = 0;

 private:
  FloatFormat format_;  ///< Of the accumulator.
  bool mayBeNan_ = false;
};

class Sum final : public Rounded {
 public:
  Sum(Node node, Latitude latitude) : Rounded(node, latitude) {}

  void add(const Allowed& given) override {
    const Allowed term = flushed(dtype_, asAddend(dtype_, given), latitude_);
    if (!note(term)) return;
    const double low = floatAt(dtype_, term.low);
    const double high = floatAt(dtype_, term.high);
    low_ += low;
    high_ += high;
    magnitude_ += std::max(std::isinf(low) ? 0 : std::abs(low), std::isinf(high) ? 0 : std::abs(high));
    if (std::isfinite(low) && low != 0) unit_ = std::min(unit_, OddMultiple(low).exponent);
    negativeZeros_ += term.contains({kNegativeZeroRank, kNegativeZeroRank}) ? 1 : 0;
  }

  [[nodiscard]] Allowed result() const override {
    if (isNan_ || (isFirm_ && std::isnan(low_))) return kOnlyNan;
    const long double error = this->error();
    if (std::isnan(low_ + high_) || !(magnitude_ + error < safeLimit())) return Allowed::anything(dtype_);
    Allowed result = finish(low_ - error, high_ + error);
    if (count_ > 0 && negativeZeros_ == count_) result.include({kNegativeZeroRank, kNegativeZeroRank});
    return result;
  }

 private:
  /// Every partial sum is a multiple of the unit. While the digits can count those, nothing is rounded.
  [[nodiscard]] long double error() const {
    const bool isExact = isFirm_ && magnitude_ <= std::ldexp(1.0L, unit_ + digits());
    const bool mayFlush =
        latitude_.flushesDenormals && (!isFirm_ || std::ldexp(1.0L, unit_) < lowestNormal());
    return (isExact || magnitude_ == 0 ? 0 : magnitude_ * relativeError()) +
           (mayFlush ? count_ * lowestNormal() : 0);
  }

  long double low_ = 0;
  long double high_ = 0;
  long double magnitude_ = 0;
  int unit_ = std::numeric_limits<double>::max_exponent;  ///< The exponent of a power of two.
  int64_t negativeZeros_ = 0;
};

class Product final : public Rounded {
 public:
  Product(Node node, Latitude latitude) : Rounded(node, latitude) {}

  void add(const Allowed& given) override {
    const Allowed term = flushed(dtype_, given, latitude_);
    if (!note(term)) return;
    const double low = floatAt(dtype_, term.low);
    const double high = floatAt(dtype_, term.high);
    const auto [least, most] = std::minmax({std::abs(low), std::abs(high)});
    isNegative_ = isNegative_ != (term.low < 0);
    least_ *= least;
    most_ *= most;
    hasUnrounded_ = hasUnrounded_ || term.unrounded;
    if (term.low == term.high && (least == 0 || std::isinf(least))) return;
    growth_ *= std::max(most, 1.0);
    decay_ *= (term.low < 0) == (term.high < 0) ? std::min(least, 1.0) : 0;
    if (isFirm_) odd_ *= OddMultiple(least).odd;
  }

  [[nodiscard]] Allowed result() const override {
    if (isNan_) return kOnlyNan;
    const bool isExact = isFirm_ && odd_ < std::ldexp(1.0L, digits());
    const long double error = isExact ? 0 : relativeError();
    // In some order, a partial product may overflow or underflow.
    if (!(growth_ * (1 + error) < safeLimit() && decay_ * (1 - error) > lowestNormal()))
      return Allowed::anything(dtype_);
    if (std::isnan(least_)) return kOnlyNan;
    const int sign = isNegative_ ? -1 : 1;
    Allowed result = finish(sign * least_ * (1 - error), sign * most_ * (1 + error));
    result.unrounded = hasUnrounded_ || !isExact;
    return result;
  }

 private:
  bool isNegative_ = false;
  bool hasUnrounded_ = false;
  long double least_ = 1;
  long double most_ = 1;
  long double growth_ = 1;
  long double decay_ = 1;
  long double odd_ = 1;  ///< The product without its factors of two.
};

}  // namespace

std::unique_ptr<Total> Total::of(Node node, Latitude latitude) {
  if (node.dtype().isFloat() && node.combiner() == Op::Add) return std::make_unique<Sum>(node, latitude);
  if (node.dtype().isFloat() && node.combiner() == Op::Mul) return std::make_unique<Product>(node, latitude);
  return std::make_unique<Fold>(node, latitude);
}

}  // namespace ks::fuzz
