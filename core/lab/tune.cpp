#include "lab/tune.h"

#include <algorithm>

#include "device/deadline.h"
#include "eval/leeway.h"
#include "lab/contest.h"
#include "lab/tune/trials.h"

namespace ks {
namespace {

using namespace tuning;
using Phase = Tuning::Phase;
using Source = Tuning::Source;

// Shares of the budget.
constexpr double kReferenceShare = 0.1;
constexpr double kStartShare = 0.1;
constexpr double kConfirmationShare = 0.2;
constexpr Seconds kLongestConfirmation{5};
/// For ending the worker and printing the result.
constexpr Seconds kWindingUp{0.05};
/// Even the shortest budget has this long for timing the default and the start.
constexpr Seconds kMoment{0.05};
/// About what the reference evaluator gets through in a second: operations and bytes.
constexpr double kEvaluatedPerSecond = 5e8;

Seconds fromMs(double ms) { return Seconds(ms / 1000); }

/// A schedule that could be the answer.
struct Answer {
  Candidate candidate;
  Source source = Source::Start;
  double time = 1;  ///< As a multiple of the default's, since only ratios hold while the machine drifts.
};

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
        trials_(duel_, options.budget, tuning_),
        search_(start, std::move(arguments), tuning_) {}

  Result<Tuning> run() && {
    if (const Result<> begun = begin(); !begun) {
      return cancel_.stop_requested() ? fail("the tuning was cancelled before it had timed anything")
                                      : std::unexpected(begun.error());
    }
    const Answer rival = best_;
    Result<> outcome = tuning_.referenceMismatch.empty() ? search() : Result<>();
    if (outcome && best_.source == Source::Search && !cancel_.stop_requested()) outcome = confirm(rival);
    if (!outcome && !cancel_.stop_requested()) {
      if (best_.source == Source::Search)
        outcome.error().hint = "the best schedule so far, not confirmed: " + best_.candidate.schedule;
      return std::unexpected(outcome.error());
    }
    tuning_.cancelled = cancel_.stop_requested() && !tuning_.confirmation;
    enter(Phase::Done);
    return std::move(tuning_);
  }

 private:
  /// Leaves the better of the default schedule and the program's own as the best.
  Result<> begin() {
    const Result<Candidate> own = search_.build(start_.settings.schedule);
    KS_TRY(own);
    Result<Candidate> byDefault = start_.settings.schedule ? search_.build(std::nullopt) : own;
    KS_TRY(byDefault);
    KS_TRY(search_.begin(*byDefault, end_));
    const Result<Trials::FirstRun> first = trials_.runDefault(*byDefault, outputTolerances(start_), cancel_);
    KS_TRY(first);
    defaultMs_ = first->ms;
    if (fromMs(defaultMs_) < kMoment || fits(fromMs(defaultMs_))) {
      KS_TRY(duel_.sample(cancel_).transform([&](BySide<double> ms) { defaultMs_ = std::ranges::max(ms); }));
    }
    checkReference();
    search_.learn(*byDefault, 1, true);
    best_ = {*byDefault, Source::Default};
    if (own->contender->program.root.hash() != byDefault->contender->program.root.hash())
      return timeOwn(*own, first->ms);
    best_ = {*own, Source::Start};
    return {};
  }

  /// The evaluator is too slow for a large kernel, whose default result then has to be trusted.
  void checkReference() {
    const Seconds allowed = std::max(kReferenceShare * options_.budget, kMoment);
    const Work work = countWork(start_, arguments_->sizes);
    if (work.flops + work.bytes > kEvaluatedPerSecond * allowed.count()) return;
    const Deadline deadline(later(Clock::now(), allowed), cancel_);
    const Result<Comparison> checked = check(start_, *arguments_, trials_.defaultOutputs(), deadline.token());
    tuning_.isReferenceChecked = checked.has_value();
    if (checked && !checked->ok) tuning_.referenceMismatch = checked->message;
  }

  /// The program's own schedule becomes the best unless the default is faster.
  Result<> timeOwn(const Candidate& own, double defaultFirstMs) {
    const Result<Trials::FirstRun> first = trials_.runOwn(own, cancel_);
    KS_TRY(first);
    startTime_ = first->ms / defaultMs_;
    // A slow one has been timed enough if it is far behind, or if more would not fit the budget.
    const Seconds allowed = std::max(kStartShare * options_.budget, kMoment);
    const Seconds needed = fromMs(6 * (first->ms + defaultMs_));
    if (needed < allowed || (first->ms <= kBeyondDoubt * defaultFirstMs && fits(2 * needed))) {
      const Result<Contest> contest =
          holdContest(duel_, {best_.candidate.contender, own.contender}, {allowed}, cancel_);
      KS_TRY(contest);
      startTime_ = contest->ratio.value;
      defaultMs_ = contest->medianMs[0];
    }
    if (!first->isRight) return {};
    const bool isBest = startTime_ * kLeastGain <= 1;
    search_.learn(own, startTime_, isBest);
    if (isBest) best_ = {own, Source::Start, startTime_};
    return {};
  }

  Result<> search() {
    const Seconds usual = std::min(kConfirmationShare * options_.budget, kLongestConfirmation);
    const Seconds needed = std::min(2 * trials_.usualTrial(), usual) + fromMs(10 * defaultMs_);
    const Seconds reserve = std::max(usual, needed);
    const Clock::time_point until = later(end_, -reserve);
    // Stopping a candidate costs its worker, so the last one may run over a little.
    const Deadline overtime(later(until, reserve / 4), cancel_);
    std::vector<double> defaultSamples{defaultMs_};
    enter(Phase::Searching);
    while (const std::optional<Candidate> candidate = search_.next(until, overtime.token())) {
      const auto raced = trials_.challenge(best_.candidate, *candidate, until, overtime.token());
      KS_TRY(raced);
      if (const std::optional<Trials::Race>& race = *raced) {
        if (best_.source != Source::Search) defaultSamples.push_back(median(race->bestMs) / best_.time);
        defaultMs_ = median(defaultSamples);
        takeNote(*candidate, *race);
      }
      enter(Phase::Searching);
    }
    return {};
  }

  void takeNote(const Candidate& candidate, const Trials::Race& race) {
    const double time = best_.time * race.ratio.value;
    search_.learn(candidate, time, race.isWon());
    if (!race.isWon()) return;
    best_ = {candidate, Source::Search, time};
    tuning_.moves.push_back(candidate.move);
  }

  /// The best of many noisy races is flattered by its luck, so only new samples can confirm it.
  Result<> confirm(const Answer& rival) {
    enter(Phase::Confirming);
    const Deadline deadline(end_, cancel_);
    const ContestOptions options{.budget = 0.9 * Seconds(end_ - Clock::now()), .precision = 0.005};
    const Result<Contest> contest =
        holdContest(duel_, {rival.candidate.contender, best_.candidate.contender}, options, deadline.token());
    if (!contest && (cancel_.stop_requested() || !deadline.hasStopped()))
      return std::unexpected(contest.error());
    if (contest) {
      tuning_.confirmation = contest->ratio;
      defaultMs_ = contest->medianMs[0] / rival.time;
      best_.time = rival.time * contest->ratio.value;
    }
    if (!contest || contest->ratio.verdict() != Standing::Faster) best_ = rival;
    return {};
  }

  [[nodiscard]] bool fits(Seconds time) const { return later(Clock::now(), time) < end_; }

  void enter(Phase phase) {
    tuning_.phase = phase;
    tuning_.elapsed = Clock::now() - options_.start;
    tuning_.schedule = best_.candidate.schedule;
    tuning_.source = best_.source;
    tuning_.beforeMs = startTime_ * defaultMs_;
    tuning_.afterMs = best_.time * defaultMs_;
    if (options_.onProgress) options_.onProgress(tuning_);
  }

  const Program& start_;
  std::shared_ptr<const Arguments> arguments_;
  const TuneOptions& options_;
  std::stop_token cancel_;
  Clock::time_point end_;
  Tuning tuning_;
  Duel duel_;
  Trials trials_;
  Search search_;
  Answer best_;
  double startTime_ = 1;  ///< As in an `Answer`.
  double defaultMs_ = 0;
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
