/// Trying candidates on the device, where each may be wrong, crash or hang.
#pragma once

#include "eval/check.h"
#include "lab/tune/search.h"

namespace ks::tuning {

/// Noise does not make one run this many times as long as another.
inline constexpr double kBeyondDoubt = 3;
/// A smaller gain is not worth another schedule.
inline constexpr double kLeastGain = 0.99;

class Trials {
 public:
  struct FirstRun {
    double ms = 0;
    bool isRight = true;
  };
  struct Race {
    Ratio ratio;  ///< The candidate against the best.
    std::vector<double> bestMs;

    [[nodiscard]] bool isWon() const { return ratio.high < kLeastGain; }
  };

  /// What is tried and what is rejected is noted in `tuning`.
  Trials(Duel& duel, Seconds budget, Tuning& tuning) : duel_(duel), budget_(budget), tuning_(tuning) {}

  /// Comes first. Its result is the one that all others must give, and its time sets their limits.
  Result<FirstRun> runDefault(const Candidate& byDefault, std::vector<double> tolerances,
                              const std::stop_token& stop);
  /// One run without a limit, for the schedule that the program came with.
  Result<FirstRun> runOwn(const Candidate& own, const std::stop_token& stop);
  /// No race if the candidate is rejected or far behind. Fails only if the device does with `best` too.
  Result<std::optional<Race>> challenge(const Candidate& best, const Candidate& candidate,
                                        Clock::time_point until, const std::stop_token& stop);

  [[nodiscard]] std::span<const Array> defaultOutputs() const { return expected_.plain; }
  /// What the default took to compile, upload, run and download.
  [[nodiscard]] Seconds usualTrial() const { return usualTrial_; }

 private:
  Result<std::optional<Race>> tryOut(const Candidate& candidate, Clock::time_point until,
                                     const std::stop_token& stop);
  Result<Race> race(Clock::time_point until, const std::stop_token& stop);
  bool accept(const Candidate& candidate, std::span<const Array> outputs);
  template <typename Work>
  auto within(Seconds limit, const std::stop_token& stop, const Work& work) -> decltype(work(stop));

  Duel& duel_;
  Seconds budget_;
  Tuning& tuning_;
  size_t bestSide_ = 0;
  Reference expected_;
  double defaultMs_ = 0;  ///< Of its first run.
  Seconds usualTrial_{};
  Seconds patience_{};   ///< With a candidate's run.
  bool isLate_ = false;  ///< Whether the latest failure was for lack of that.
};

}  // namespace ks::tuning
