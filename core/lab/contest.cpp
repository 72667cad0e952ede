#include "lab/contest.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

constexpr size_t kFewestRounds = 3;
/// A few rounds can agree by chance, so the interval ends a contest only from this many on.
constexpr size_t kRoundsToJudge = 16;
constexpr Seconds kLongestRound{0.05};
constexpr int kRoundsInBudget = 32;
/// The interval is widened by this much, for what the same code gains or loses by where it lies in memory.
constexpr double kPlacementShare = 0.015;
/// A difference of this many times the interval's reach is known well enough.
constexpr double kClearDifference = 4;
/// Page faults and cold caches do not show in a run of this length, and repeating it is dear.
constexpr double kLongRunMs = 250;

class Rounds {
 public:
  Rounds(Duel& duel, const BySide<ContenderPtr>& contenders, const std::stop_token& stop)
      : duel_(duel), contenders_(contenders), stop_(stop) {}

  /// Samples for about this long.
  Result<> play(Seconds length) {
    std::vector<double> ratios;
    // Changing sides means compiling, which gets at most half of the time.
    if (settingUp_ <= (Clock::now() - start_) / 2) KS_TRY(changeSides(ratios));
    for (const Clock::time_point end = later(Clock::now(), length); ratios.empty() || Clock::now() < end;) {
      const Result<BySide<double>> ms = duel_.sample(stop_);
      KS_TRY(ms);
      keep(*ms, ratios);
    }
    ratios_.push_back(estimateRatio(ratios).value);
    return {};
  }

  [[nodiscard]] size_t count() const { return ratios_.size(); }
  [[nodiscard]] Ratio ratio() const { return estimateRatio(ratios_); }
  [[nodiscard]] Contest result() const {
    return {ratio().widenedBy(kPlacementShare), {median(ms_[0]), median(ms_[1])}, count(), ms_[0].size()};
  }

 private:
  Result<> changeSides(std::vector<double>& ratios) {
    const Clock::time_point began = Clock::now();
    first_ = 1 - first_;
    duel_.place(first_, contenders_[0]);
    duel_.place(1 - first_, contenders_[1]);
    const Result<BySide<double>> warmUp = duel_.sample(stop_);
    KS_TRY(warmUp);
    if (std::ranges::max(*warmUp) >= kLongRunMs) keep(*warmUp, ratios);
    settingUp_ += Clock::now() - began;
    return {};
  }

  void keep(BySide<double> ms, std::vector<double>& ratios) {
    ms_[0].push_back(ms[first_]);
    ms_[1].push_back(ms[1 - first_]);
    ratios.push_back(ms[1 - first_] / ms[first_]);
  }

  Duel& duel_;
  const BySide<ContenderPtr>& contenders_;
  const std::stop_token& stop_;
  Clock::time_point start_ = Clock::now();
  Clock::duration settingUp_{};
  size_t first_ = 1;            ///< The side of the first contender.
  std::vector<double> ratios_;  ///< One for each round.
  BySide<std::vector<double>> ms_;
};

bool isKnownWell(const Ratio& ratio, double precision) {
  return ratio.reach() <= precision ||
         std::abs(std::log(ratio.value)) >= kClearDifference * (ratio.reach() + kPlacementShare);
}

}  // namespace

Result<Contest> holdContest(Duel& duel, const BySide<ContenderPtr>& contenders, const ContestOptions& options,
                            const std::stop_token& stop) {
  const Clock::time_point end = later(Clock::now(), options.budget);
  Rounds rounds(duel, contenders, stop);
  for (Clock::duration longest{};;) {
    const Clock::time_point began = Clock::now();
    const Result<> played = rounds.play(std::min(kLongestRound, options.budget / kRoundsInBudget));
    if (stop.stop_requested() && rounds.count() >= kFewestRounds) break;
    KS_TRY(played);
    longest = std::max(longest, Clock::now() - began);
    if (rounds.count() >= kFewestRounds && Clock::now() + longest > end) break;
    if (rounds.count() >= kRoundsToJudge && isKnownWell(rounds.ratio(), options.precision)) break;
  }
  return rounds.result();
}

}  // namespace ks
