/// Two programs that take turns on one device.
///
/// They share its worker, and so its threads and its buffers. Two workers would differ by several per cent
/// for as long as they live: their memory lies elsewhere, and the idle one's threads still spin.
#pragma once

#include <random>

#include "lab/measure.h"

namespace ks {

/// A lowered program that is ready for a device.
struct Contender {
  Program program;
  Code code;
  std::shared_ptr<const Arguments> arguments;
};
using ContenderPtr = std::shared_ptr<const Contender>;

/// Every call first does what the device still lacks, so it may follow one that failed.
class Duel {
 public:
  struct Outcome {
    std::vector<Array> outputs;
    double ms = 0;  ///< With page faults and cold caches.
  };

  /// With `cold`, each sample is one run that starts with empty caches.
  explicit Duel(Device& device, bool cold = false) : device_(device), cold_(cold) {}

  /// Null empties the side.
  void place(size_t side, ContenderPtr contender);
  /// Compiles and uploads.
  Result<> prepare(const std::stop_token& stop);
  /// For after a program that may have written anywhere.
  void distrustInputs();

  /// One run on new buffers, where nothing is left of the other side's outputs.
  Result<Outcome> execute(size_t side, const std::stop_token& stop);
  /// The milliseconds of one run of each side, from a sample of each in random order. 0 for an empty side.
  Result<BySide<double>> sample(const std::stop_token& stop);

 private:
  struct Side {
    ContenderPtr contender;
    bool isCompiled = false;
    int64_t batch = 1;
  };

  Result<double> time(size_t side, int64_t batch, const std::stop_token& stop);
  /// Makes the batches long enough for runs of these times. False if they were.
  bool lengthenBatches(BySide<double> ms);

  Device& device_;
  bool cold_;
  BySide<Side> sides_;
  bool isPrepared_ = false;
  bool isUsed_ = false;  ///< Whether something has run on the present buffers.
  /// Those whose inputs the device holds unchanged. Owning them keeps others from getting their addresses.
  std::vector<std::shared_ptr<const Arguments>> sent_;
  std::mt19937 random_;
};

}  // namespace ks
