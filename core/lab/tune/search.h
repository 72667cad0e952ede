/// Which schedule to time next. It never meets a device: the tuner tells it how each one did.
#pragma once

#include <deque>
#include <set>

#include "lab/duel.h"
#include "lab/tune.h"
#include "lab/tune/mutate.h"
#include "lab/tune/replan.h"
#include "passes/pipeline.h"

namespace ks::tuning {

struct Candidate {
  std::string schedule;                ///< The text that was lowered.
  std::string actions;                 ///< The same with the `inline` and `cut` that it left to the lowering.
  std::string move;                    ///< What sets it apart from the one that it came from.
  std::optional<Overrides> overrides;  ///< If it is a default schedule, those that it was planned with.
  std::vector<Choice> choices;
  double cycles = 0;  ///< By the cost model.
  ContenderPtr contender;
};

class Search {
 public:
  /// Pruned candidates, and those that the lowering fails on, are noted in `tuning`.
  Search(Program start, std::shared_ptr<const Arguments> arguments, Tuning& tuning);

  /// The candidate with this schedule, or with the default one.
  Result<Candidate> build(const std::optional<ScheduleText>& schedule);
  /// Readies the moves, for a search that ends by `until`. Fails if the program cannot be scheduled.
  Result<> begin(Candidate& byDefault, Clock::time_point until);

  /// One that is new and that the cost model lets through. None at the time `until`, or if no move finds any.
  std::optional<Candidate> next(Clock::time_point until, const std::stop_token& stop);
  /// `time` may be in any unit that stays the same. The latest winner is the best, whatever its time.
  void learn(Candidate candidate, double time, bool isWinner);

 private:
  struct Timed {
    Candidate candidate;
    double time;
  };
  using Decision = std::pair<std::string, int64_t>;

  std::optional<Candidate> takeDecision();
  std::optional<Candidate> mixDecisions();
  std::optional<Candidate> plan(const Overrides& overrides, std::string move);
  std::optional<Candidate> cheapestEdit(Clock::time_point until);
  std::optional<Candidate> edit();
  std::optional<Candidate> admit(const std::string& schedule, std::string move, double leniency);
  std::optional<Candidate> tryMove(std::optional<Candidate> (Search::*move)());
  void queueDecisions(std::span<const Choice> choices);

  Program start_;
  std::shared_ptr<const Arguments> arguments_;
  Tuning& tuning_;
  Program unfused_;
  Lowering fused_;
  Random random_;

  std::vector<Timed> leaders_;      ///< The best, then the next few.
  Timed bestPlanned_{};             ///< The best of those that have overrides.
  std::deque<Decision> decisions_;  ///< Yet to be tried on that one.
  std::set<std::string> seenTexts_;
  std::set<uint64_t> seenPrograms_;
  Clock::duration slowestMove_{};
};

}  // namespace ks::tuning
