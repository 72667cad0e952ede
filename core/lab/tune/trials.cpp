#include "lab/tune/trials.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "device/deadline.h"

namespace ks::tuning {
namespace {

// Shares of the budget.
constexpr double kCompilingShare = 0.3;
constexpr double kRaceShare = 0.02;
/// A candidate has this long to run once, and `kBeyondDoubt` times what the default's trial took.
constexpr Seconds kLeastPatience{0.3};
constexpr size_t kMostSamples = 40;

/// Whether a race can end. A loser is dropped sooner the further it is behind. A near tie would take the most
/// samples and gain the least, so it is dropped once the race `isLong`.
bool isDecided(const Ratio& ratio, size_t samples, bool isLong) {
  const double doubt = (isLong ? 0.1 : 0.6) / std::pow(samples, 1.5);
  const bool isLost = ratio.value > (isLong ? 0.96 : 0.98) + doubt;
  // Few samples may agree by chance.
  const bool isWon = ratio.high < (samples < 8 ? 0.9 : kLeastGain);
  return isLost || isWon || samples == kMostSamples;
}

}  // namespace

/// What `work` returns, unless it takes longer than `limit`.
template <typename Work>
auto Trials::within(Seconds limit, const std::stop_token& stop, const Work& work) -> decltype(work(stop)) {
  const Deadline deadline(later(Clock::now(), limit), stop);
  auto result = work(deadline.token());
  isLate_ = !result && deadline.hasStopped();
  if (isLate_) return fail(fmt::format("it had not finished after {:.2f} s", limit.count()));
  return result;
}

Result<Trials::FirstRun> Trials::runDefault(const Candidate& byDefault, std::vector<double> tolerances,
                                            const std::stop_token& stop) {
  const Clock::time_point began = Clock::now();
  duel_.place(bestSide_, byDefault.contender);
  Result<Duel::Outcome> outcome = duel_.execute(bestSide_, stop);
  if (!outcome) return std::unexpected(outcome.error());
  ++tuning_.tried;
  usualTrial_ = Clock::now() - began;
  patience_ = kLeastPatience + kBeyondDoubt * usualTrial_;
  defaultMs_ = outcome->ms;
  expected_ = {.plain = std::move(outcome->outputs), .tolerances = std::move(tolerances)};
  return FirstRun{defaultMs_};
}

Result<Trials::FirstRun> Trials::runOwn(const Candidate& own, const std::stop_token& stop) {
  duel_.place(1 - bestSide_, own.contender);
  return duel_.execute(1 - bestSide_, stop).transform([&](const Duel::Outcome& outcome) {
    ++tuning_.tried;
    return FirstRun{outcome.ms, accept(own, outcome.outputs)};
  });
}

Result<std::optional<Trials::Race>> Trials::challenge(const Candidate& best, const Candidate& candidate,
                                                      Clock::time_point until, const std::stop_token& stop) {
  duel_.place(bestSide_, best.contender);
  duel_.place(1 - bestSide_, candidate.contender);
  Result<std::optional<Race>> raced = tryOut(candidate, until, stop);
  if (stop.stop_requested()) return std::nullopt;
  ++tuning_.tried;
  if (raced) return raced;
  tuning_.rejected.push_back({isLate_ ? Rejection::Why::Stopped : Rejection::Why::Failed, candidate.schedule,
                              raced.error().message});
  // It may be the driver that is slow: some compile at the first launch, and had the default in a cache.
  if (isLate_) patience_ = std::max(patience_, std::min(2 * patience_, kCompilingShare * budget_));
  // A new worker's start and its uploads must not count against the next candidate.
  duel_.place(1 - bestSide_, nullptr);
  if (const Result<> ready = duel_.prepare(stop); !ready && !stop.stop_requested())
    return std::unexpected(ready.error());
  return std::nullopt;
}

Result<std::optional<Trials::Race>> Trials::tryOut(const Candidate& candidate, Clock::time_point until,
                                                   const std::stop_token& stop) {
  KS_TRY(
      within(std::max(patience_, kCompilingShare * budget_), stop, std::bind_front(&Duel::prepare, &duel_)));
  const Result<Duel::Outcome> outcome =
      within(patience_, stop, std::bind_front(&Duel::execute, &duel_, 1 - bestSide_));
  if (!outcome) return std::unexpected(outcome.error());
  if (!accept(candidate, outcome->outputs) || outcome->ms > kBeyondDoubt * defaultMs_) return std::nullopt;
  return race(until, stop);
}

/// In turns with the best, since the machine's speed drifts by more than most gains.
Result<Trials::Race> Trials::race(Clock::time_point until, const std::stop_token& stop) {
  const Clock::time_point late = later(Clock::now(), kRaceShare * budget_);
  std::vector<double> ratios;
  Race result;
  do {
    const Result<BySide<double>> ms = within(2 * patience_, stop, std::bind_front(&Duel::sample, &duel_));
    KS_TRY(ms);
    result.bestMs.push_back((*ms)[bestSide_]);
    ratios.push_back((*ms)[1 - bestSide_] / (*ms)[bestSide_]);
    result.ratio = estimateRatio(ratios);
  } while (!isDecided(result.ratio, ratios.size(), Clock::now() > late) && Clock::now() < until);
  if (result.isWon()) bestSide_ = 1 - bestSide_;
  return result;
}

bool Trials::accept(const Candidate& candidate, std::span<const Array> outputs) {
  const Comparison comparison = compare(outputs, expected_);
  if (comparison.ok) return true;
  tuning_.rejected.push_back({Rejection::Why::Wrong, candidate.schedule, comparison.message});
  duel_.distrustInputs();
  return false;
}

}  // namespace ks::tuning
