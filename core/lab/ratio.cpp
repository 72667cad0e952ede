#include "lab/ratio.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace ks {
namespace {

/// The point that 2.5% of Student's t distribution lies above. The series is within 0.5% of it.
double studentT(size_t freedom) {
  constexpr auto kFew = std::to_array<double>({12.706, 4.303, 3.182, 2.776});
  if (freedom <= kFew.size()) return kFew[freedom - 1];
  const auto count = static_cast<double>(freedom);
  return 1.96 + (2.38 / count) + (3.3 / (count * count));
}

double meanOf(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

std::string_view name(Standing verdict) {
  if (verdict == Standing::Same) return "same";
  return verdict == Standing::Faster ? "faster" : "slower";
}

Standing Ratio::verdict() const {
  if (high < 1) return Standing::Faster;
  return low > 1 ? Standing::Slower : Standing::Same;
}

/// The trimmed mean of the logarithms. Its error comes from the sample with the trimmed values moved to the
/// nearest kept one, as in Tukey and McLaughlin's trimmed t.
Ratio estimateRatio(std::span<const double> ratios) {
  std::vector<double> logs;
  for (const double ratio : ratios) logs.push_back(std::log(ratio));
  std::ranges::sort(logs);
  const size_t trimmed = logs.size() / 5;
  const std::span<const double> kept = std::span(logs).subspan(trimmed, logs.size() - (2 * trimmed));
  const double centre = meanOf(kept);
  if (kept.size() < 2) return {.value = std::exp(centre)};

  const double lowest = kept.front();
  const double highest = kept.back();
  for (double& value : logs) value = std::clamp(value, lowest, highest);
  const double mean = meanOf(logs);
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  const double reach =
      studentT(kept.size() - 1) * std::sqrt(squares / static_cast<double>(kept.size() * (kept.size() - 1)));
  return {std::exp(centre), std::exp(centre - reach), std::exp(centre + reach)};
}

double quantile(std::span<const double> samples, double share) {
  std::vector<double> values(samples.begin(), samples.end());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

}  // namespace ks
