/// Searching for a faster schedule, by timing candidates on a device.
#pragma once

#include <functional>

#include "lab/measure.h"
#include "lab/ratio.h"

namespace ks {

/// A candidate that cannot be the answer, however fast it may be.
struct Rejection {
  enum class Why : uint8_t {
    Wrong,    ///< Its result differs from the default schedule's.
    Failed,   ///< It crashed, or the device refused it.
    Stopped,  ///< It hung, or took many times as long as the default.
    Fault,    ///< The lowering broke one of its own invariants.
  };

  Why why;
  std::string schedule;
  std::string message;
};
std::string_view name(Rejection::Why why);

/// A search as far as it has got.
struct Tuning {
  enum class Phase : uint8_t { Starting, Searching, Confirming, Done };
  /// Where the schedule comes from.
  enum class Source : uint8_t { Start, Default, Search };

  Phase phase = Phase::Starting;
  bool cancelled = false;  ///< If so, a schedule from the search has not been confirmed.
  Seconds elapsed{};

  std::string schedule;  ///< The best so far, for `--schedule`.
  Source source = Source::Start;
  double beforeMs = 0;  ///< With the schedule that the program came with.
  double afterMs = 0;
  /// The search's best against the better of the start and the default, if it got that far.
  std::optional<Ratio> confirmation;

  size_t tried = 0;                ///< Run on the device, with the start and the default.
  size_t pruned = 0;               ///< Turned down by the cost model.
  std::vector<std::string> moves;  ///< Those that made a new best.
  std::vector<Rejection> rejected;
  /// Whether there was time to compare the default's result with the reference evaluator's, and what that
  /// found wrong. The search does not start from a wrong result.
  bool isReferenceChecked = false;
  std::string referenceMismatch;
};

struct TuneOptions {
  Clock::time_point start = Clock::now();
  /// Counts from `start`. The default schedule and the program's own are run even if they take longer.
  Seconds budget{10};
  std::function<void(const Tuning&)> onProgress;
};

/// `start` has its target, and the schedule to start from if there is one. A `stop` ends the search with the
/// best so far, and is an error only before anything has been timed.
Result<Tuning> tune(Device& device, const Program& start, std::shared_ptr<const Arguments> arguments,
                    const TuneOptions& options, const std::stop_token& stop);

}  // namespace ks
