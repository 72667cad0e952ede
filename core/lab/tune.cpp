#include "lab/tune.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "device/deadline.h"
#include "eval/check.h"
#include "eval/leeway.h"
#include "lab/contest.h"
#include "lab/tune/search.h"

namespace ks {
namespace {

using tuning::Candidate;
using Phase = Tuning::Phase;

// Shares of the budget.
constexpr double kReferenceShare = 0.1;
constexpr double kStartShare = 0.1;
constexpr double kRaceShare = 0.02;
constexpr double kConfirmationShare = 0.2;
constexpr Seconds kLongestConfirmation{5};
/// For ending the worker and printing the result.
constexpr Seconds kWindingUp{0.05};
/// Even the shortest budget has this long for timing the default and the start.
constexpr Seconds kMoment{0.05};
/// About what the reference evaluator gets through in a second: operations and bytes.
constexpr double kEvaluatedPerSecond = 5e8;

/// Noise does not make one run this many times as long as another.
constexpr double kBeyondDoubt = 3;
/// A candidate has this long, and `kBeyondDoubt` times what the default took, to compile and to run once.
constexpr Seconds kLeastPatience{0.3};
constexpr double kLeastGain = 0.99;
constexpr size_t kMostSamples = 40;

/// Whether a race can end. A loser is dropped sooner the further it is behind. A near tie would take the most
/// samples and gain the least, so it is dropped once it `isLong`.
bool isDecided(const Ratio& ratio, size_t samples, bool isLong) {
  const double doubt = (isLong ? 0.1 : 0.6) / std::pow(samples, 1.5);
  const bool isLost = ratio.value > (isLong ? 0.96 : 0.98) + doubt;
  // Few samples may agree by chance.
  const bool isWon = ratio.high < (samples < 8 ? 0.9 : kLeastGain);
  return isLost || isWon || samples == kMostSamples;
}

class Tuner {
 public:
  Tuner(Device& device, const Program& start, std::shared_ptr<const Arguments> arguments,
        const TuneOptions& options, std::stop_token stop)
      : start_(start),
        arguments_(arguments),
        options_(options),
        cancel_(std::move(stop)),
        end_(later(options.start, options.budget - kWindingUp)),
        duel_(device),
        search_(start, std::move(arguments), tuning_) {}

  Result<Tuning> run() && {
    if (const Result<> begun = begin(); !begun) {
      return cancel_.stop_requested() ? fail("the tuning was cancelled before it had timed anything")
                                      : std::unexpected(begun.error());
    }
    if (tuning_.referenceMismatch.empty()) {
      if (Result<> searched = searchAndConfirm(); !searched && !cancel_.stop_requested()) {
        if (tuning_.source == Tuning::Source::Search)
          searched.error().hint = "the best schedule so far, not confirmed: " + tuning_.schedule;
        return std::unexpected(std::move(searched).error());
      }
    }
    tuning_.cancelled = cancel_.stop_requested() && !tuning_.confirmation;
    enter(Phase::Done);
    return std::move(tuning_);
  }

 private:
  /// Leaves the better of the default schedule and the program's own as `rival_` and as `best_`.
  Result<> begin() {
    Result<Candidate> own = search_.build(start_.settings.schedule);
    KS_TRY(own);
    Result<Candidate> byDefault = start_.settings.schedule ? search_.build(std::nullopt) : own;
    KS_TRY(byDefault);
    KS_TRY(search_.begin(*byDefault, end_));
    KS_TRY(runDefault(*byDefault));
    search_.learn(*byDefault, 1, true);
    if (own->contender->program.root.hash() == best_.contender->program.root.hash()) {
      best_.schedule = own->schedule;
    } else {
      KS_TRY(runOwn(*own));
    }
    rival_ = best_;
    rivalSource_ = tuning_.source;
    rivalTime_ = bestTime_;
    return {};
  }

  Result<> runDefault(const Candidate& byDefault) {
    const Clock::time_point began = Clock::now();
    best_ = byDefault;
    duel_.place(bestSide_, best_.contender);
    Result<Duel::Outcome> outcome = duel_.execute(bestSide_, cancel_);
    if (!outcome) return std::unexpected(std::move(outcome).error());
    ++tuning_.tried;
    usualTrial_ = Clock::now() - began;
    firstRunMs_ = unitMs_ = outcome->ms;
    expected_ = {.plain = std::move(outcome->outputs), .tolerances = outputTolerances(start_)};
    if (const Seconds run(firstRunMs_ / 1000); run < kMoment || fits(run)) {
      const Result<BySide<double>> ms = duel_.sample(cancel_);
      KS_TRY(ms);
      noteBest((*ms)[bestSide_]);
    }
    checkReference();
    return {};
  }

  /// The evaluator is too slow for a large kernel, whose default result then has to be trusted.
  void checkReference() {
    const Seconds allowed = kReferenceShare * options_.budget;
    const Work work = countWork(start_, arguments_->sizes);
    if (work.flops + work.bytes > kEvaluatedPerSecond * allowed.count()) return;
    const Deadline deadline(later(Clock::now(), allowed), cancel_);
    const Result<Comparison> checked = check(start_, *arguments_, expected_.plain, deadline.token());
    tuning_.isReferenceChecked = checked.has_value();
    if (checked && !checked->ok) tuning_.referenceMismatch = checked->message;
  }

  /// The program's own schedule stays the best unless the default is faster.
  Result<> runOwn(const Candidate& own) {
    duel_.place(1 - bestSide_, own.contender);
    const Result<Duel::Outcome> outcome = duel_.execute(1 - bestSide_, cancel_);
    if (!outcome) return std::unexpected(outcome.error());
    ++tuning_.tried;
    const bool isRight = accept(own, outcome->outputs);
    startTime_ = outcome->ms / unitMs_;
    // A slow one has been timed enough if it is far behind, or if more would not fit the budget.
    const Seconds allowed = std::max(kStartShare * options_.budget, kMoment);
    const Seconds contestTime(6 * (outcome->ms + unitMs_) / 1000);
    if (contestTime < allowed || (outcome->ms <= kBeyondDoubt * firstRunMs_ && fits(2 * contestTime))) {
      const Result<Contest> contest =
          holdContest(duel_, {best_.contender, own.contender}, {allowed}, cancel_);
      KS_TRY(contest);
      startTime_ = contest->ratio.value;
      unitMs_ = contest->medianMs[0];
    }
    const bool isSlower = startTime_ * kLeastGain > 1;
    if (isRight) search_.learn(own, startTime_, !isSlower);
    if (isRight && !isSlower) {
      promote(own, startTime_);
    } else {
      tuning_.source = Tuning::Source::Default;
    }
    duel_.place(bestSide_, best_.contender);
    return {};
  }

  Result<> searchAndConfirm() {
    const Seconds reserve = std::max(std::min(kConfirmationShare * options_.budget, kLongestConfirmation),
                                     2 * usualTrial_ + Seconds(10 * unitMs_ / 1000));
    searchEnd_ = later(end_, -reserve);
    const Deadline overtime(later(searchEnd_, reserve / 4), cancel_);
    enter(Phase::Searching);
    while (const std::optional<Candidate> candidate = search_.next(searchEnd_, overtime.token())) {
      const Result<> raced = challenge(*candidate, overtime.token());
      if (overtime.hasStopped()) break;
      KS_TRY(raced);
      enter(Phase::Searching);
    }
    if (cancel_.stop_requested() || tuning_.source != Tuning::Source::Search) return {};
    enter(Phase::Confirming);
    return confirm();
  }

  /// Fails only if the device does with the best schedule too.
  Result<> challenge(const Candidate& candidate, const std::stop_token& stop) {
    const size_t side = 1 - bestSide_;
    duel_.place(side, candidate.contender);
    const Seconds patience = kLeastPatience + kBeyondDoubt * usualTrial_;
    const Deadline deadline(later(Clock::now(), patience), stop);
    const Result<Duel::Outcome> outcome = duel_.execute(side, deadline.token());
    if (stop.stop_requested()) return {};
    ++tuning_.tried;
    Result<> done = outcome ? Result<>() : std::unexpected(outcome.error());
    if (outcome && accept(candidate, outcome->outputs) && outcome->ms <= kBeyondDoubt * firstRunMs_)
      done = race(candidate, patience, stop);
    if (done || stop.stop_requested()) return {};
    if (!outcome && deadline.hasStopped()) {
      tuning_.rejected.push_back({Rejection::Why::Stopped, candidate.schedule,
                                  fmt::format("it had not finished after {:.2f} s", patience.count())});
    } else {
      tuning_.rejected.push_back({Rejection::Why::Failed, candidate.schedule, done.error().message});
    }
    // A new worker's start and its uploads must not count against the next candidate.
    duel_.place(side, nullptr);
    return duel_.prepare(stop);
  }

  bool accept(const Candidate& candidate, std::span<const Array> outputs) {
    const Comparison comparison = compare(outputs, expected_);
    if (comparison.ok) return true;
    tuning_.rejected.push_back({Rejection::Why::Wrong, candidate.schedule, comparison.message});
    duel_.distrustInputs();
    return false;
  }

  /// Times a candidate in turns with the best, since the machine's speed drifts by more than most gains.
  Result<> race(const Candidate& candidate, Seconds patience, const std::stop_token& stop) {
    std::vector<double> ratios;
    Ratio ratio;
    const Clock::time_point late = later(Clock::now(), kRaceShare * options_.budget);
    do {
      const Deadline deadline(later(Clock::now(), patience), stop);
      const Result<BySide<double>> ms = duel_.sample(deadline.token());
      KS_TRY(ms);
      noteBest((*ms)[bestSide_]);
      ratios.push_back((*ms)[1 - bestSide_] / (*ms)[bestSide_]);
      ratio = estimateRatio(ratios);
    } while (!isDecided(ratio, ratios.size(), Clock::now() > late) && Clock::now() < searchEnd_);

    const bool wins = ratio.high < kLeastGain;
    search_.learn(candidate, bestTime_ * ratio.value, wins);
    if (!wins) return {};
    promote(candidate, bestTime_ * ratio.value);
    tuning_.source = Tuning::Source::Search;
    tuning_.moves.push_back(candidate.move);
    return {};
  }

  void promote(const Candidate& candidate, double time) {
    best_ = candidate;
    bestTime_ = time;
    bestSide_ = 1 - bestSide_;
  }

  void noteBest(double ms) {
    if (tuning_.source == Tuning::Source::Search) return;
    unitSamples_.push_back(ms / bestTime_);
    unitMs_ = median(unitSamples_);
  }

  /// The best of many noisy races is flattered by its luck, so only new samples can confirm it.
  Result<> confirm() {
    const Deadline deadline(end_, cancel_);
    const ContestOptions options{.budget = 0.9 * Seconds(end_ - Clock::now()), .precision = 0.005};
    const Result<Contest> contest =
        holdContest(duel_, {rival_.contender, best_.contender}, options, deadline.token());
    if (!contest && (cancel_.stop_requested() || !deadline.hasStopped()))
      return std::unexpected(contest.error());
    if (contest) {
      tuning_.confirmation = contest->ratio;
      unitMs_ = contest->medianMs[0] / rivalTime_;
      bestTime_ = rivalTime_ * contest->ratio.value;
      if (contest->ratio.verdict() == Standing::Faster) return {};
    }
    promote(rival_, rivalTime_);
    tuning_.source = rivalSource_;
    return {};
  }

  [[nodiscard]] bool fits(Seconds time) const { return later(Clock::now(), time) < end_; }

  void enter(Phase phase) {
    tuning_.phase = phase;
    tuning_.elapsed = Clock::now() - options_.start;
    tuning_.schedule = best_.schedule;
    tuning_.beforeMs = startTime_ * unitMs_;
    tuning_.afterMs = bestTime_ * unitMs_;
    if (options_.onProgress) options_.onProgress(tuning_);
  }

  const Program& start_;
  std::shared_ptr<const Arguments> arguments_;
  const TuneOptions& options_;
  std::stop_token cancel_;
  Clock::time_point end_;
  Clock::time_point searchEnd_;
  Tuning tuning_;
  Duel duel_;
  tuning::Search search_;

  Reference expected_;    ///< The default schedule's result.
  Seconds usualTrial_{};  ///< What that took to compile, upload, run and download.
  double firstRunMs_ = 0;

  Candidate best_;
  size_t bestSide_ = 0;
  Candidate rival_;  ///< What the search has to beat.
  Tuning::Source rivalSource_{};
  // Times are multiples of the default's, since only ratios hold while the machine's speed drifts.
  double startTime_ = 1;
  double rivalTime_ = 1;
  double bestTime_ = 1;
  double unitMs_ = 0;
  std::vector<double> unitSamples_;
};

}  // namespace

std::string_view name(Rejection::Why why) {
  constexpr auto kNames = std::to_array<std::string_view>({"wrong", "failed", "stopped", "fault"});
  return kNames[static_cast<size_t>(why)];
}

Result<Tuning> tune(Device& device, const Program& start, std::shared_ptr<const Arguments> arguments,
                    const TuneOptions& options, const std::stop_token& stop) {
  return Tuner(device, start, std::move(arguments), options, stop).run();
}

}  // namespace ks
