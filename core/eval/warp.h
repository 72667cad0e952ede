/// Runs the iterations of a loop in lockstep. Each lane runs up to its next shuffle, with the body's
/// registers and memories to itself. When all have arrived they exchange values, and the first goes on.
#pragma once

#include "eval/state.h"

namespace ks::eval {

class Warp {
 public:
  /// Starts the first lane.
  Warp(const instruction::Fork& fork, State& state);

  /// The running lane has reached a shuffle, or with none its end. Throws `Halt` if the lanes part ways.
  void arrive(const instruction::Shuffle* shuffle, State& state);
  [[nodiscard]] bool isDone() const { return running_ == lanes_.size(); }

 private:
  /// What a lane keeps while the others run.
  struct Lane {
    std::vector<std::byte> registers;
    std::vector<Content> slots;
    std::vector<std::vector<std::byte>> scanTotals;
  };

  void swapRunningLane(State& state);
  void exchange(const instruction::Shuffle& shuffle, State& state);
  std::byte* at(size_t lane, Register place, State& state);

  const instruction::Fork* fork_;
  std::vector<Lane> lanes_;
  size_t running_ = 0;
  size_t resumeAt_;                                ///< Where the lanes last met.
  const instruction::Shuffle* awaited_ = nullptr;  ///< Where the first lane stopped after that.
};

}  // namespace ks::eval
