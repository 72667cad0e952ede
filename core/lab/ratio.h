/// The statistics of a comparison: from noisy ratios of times to an interval and a verdict.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace ks {

/// Of the second program against the first.
enum class Standing : uint8_t { Faster, Same, Slower };
std::string_view name(Standing verdict);

/// The second program's time over the first's, with its 95% interval.
struct Ratio {
  double value = 1;
  double low = 0;
  double high = std::numeric_limits<double>::infinity();

  /// `Same` if the interval holds 1: the two cannot be told apart.
  [[nodiscard]] Standing verdict() const;
  /// How far the interval reaches to either side, as a share of the value.
  [[nodiscard]] double reach() const { return high / value - 1; }
  [[nodiscard]] Ratio widenedBy(double share) const { return {value, low / (1 + share), high * (1 + share)}; }
};

/// From independent ratios, at least one. The highest and the lowest fifth count for little, since
/// an interrupted run can take any time. One ratio alone has no bounds.
Ratio estimateRatio(std::span<const double> ratios);

/// The value that `share` of at least one sample lie below.
double quantile(std::span<const double> samples, double share);
inline double median(std::span<const double> samples) { return quantile(samples, 0.5); }

}  // namespace ks
