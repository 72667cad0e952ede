#include "eval/warp.h"

#include <algorithm>

#include <fmt/format.h>

#include "ir/describe.h"

namespace ks::eval {

using namespace instruction;

Warp::Warp(const Fork& fork, State& state) : fork_(&fork), lanes_(fork.lanes), resumeAt_(state.next) {
  for (int64_t counter = 0; Lane& lane : lanes_) {
    state.setInteger(fork.counter, counter++);
    lane.registers.assign(state.at(fork.registers.begin), state.at(fork.registers.end));
    lane.slots.resize(fork.slots.end - fork.slots.begin);
    lane.scanTotals.resize(fork.scans.end - fork.scans.begin);
  }
  swapRunningLane(state);
}

void Warp::arrive(const Shuffle* shuffle, State& state) {
  if (shuffle != nullptr && shuffle->counter != fork_->counter) {
    throw Halt{fmt::format("{} lies inside another warp range that shuffles", describe(shuffle->node))};
  }
  if (running_ == 0) awaited_ = shuffle;
  if (shuffle != awaited_) {
    throw Halt{
        fmt::format("only one of the lanes 0 and {} reaches {}", running_,
                    describe((shuffle != nullptr ? shuffle : awaited_)->node)),
        "all lanes must reach a shuffle together, so no branch or loop around it may depend on the lane"};
  }
  swapRunningLane(state);
  if (++running_ == lanes_.size()) {
    if (shuffle == nullptr) return;
    exchange(*shuffle, state);
    running_ = 0;
    resumeAt_ = state.next;
  }
  state.next = resumeAt_;
  swapRunningLane(state);
}

void Warp::swapRunningLane(State& state) {
  Lane& lane = lanes_[running_];
  std::swap_ranges(lane.registers.begin(), lane.registers.end(), state.at(fork_->registers.begin));
  std::swap_ranges(lane.slots.begin(), lane.slots.end(), state.slots.data() + fork_->slots.begin);
  std::swap_ranges(lane.scanTotals.begin(), lane.scanTotals.end(),
                   state.scanTotals.data() + fork_->scans.begin);
}

void Warp::exchange(const Shuffle& shuffle, State& state) {
  const int64_t count = fork_->lanes;
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    int64_t other = 0;
    std::memcpy(&other, at(lane, shuffle.lane, state), sizeof other);
    std::memcpy(at(lane, shuffle.out, state), at((other % count + count) % count, shuffle.value, state),
                shuffle.bytes);
  }
}

/// What is computed outside the loop is the same for all lanes, and has no copies.
std::byte* Warp::at(size_t lane, Register place, State& state) {
  const auto [begin, end] = fork_->registers;
  return place >= begin && place < end ? &lanes_[lane].registers[place - begin] : state.at(place);
}

}  // namespace ks::eval
