/// Keeps a pool's threads off each other's cores.
#pragma once

#include <span>
#include <thread>
#include <vector>

namespace ks {

/// In a virtual machine an idle core looks unavailable, so Linux often wakes a helper on its caller's core,
/// and leaves the two there for seconds. So the usable cores are dealt out into one seat for each thread. A
/// helper may run on any core of its seat. The caller runs where it likes, and the helper that sits there
/// makes way.
class Seats {
 public:
  /// With more threads than cores there are no seats.
  explicit Seats(size_t threads);

  /// Seats the helpers, or changes two seats if the calling thread has moved since the last call.
  void makeRoomForCaller(std::span<std::jthread> helpers);

 private:
  void seat(std::jthread& helper, size_t seat) const;

  std::vector<size_t> seatOfCore_;  ///< By the core's number.
  std::vector<size_t> helperInSeat_;
  size_t callerSeat_;
};

}  // namespace ks
