#include "device/cpu/seats.h"

#include <utility>

#include <pthread.h>
#include <sched.h>

namespace ks {
namespace {

constexpr size_t kNone = SIZE_MAX;

}  // namespace

#ifdef __linux__

Seats::Seats(size_t threads) : helperInSeat_(threads), callerSeat_(kNone) {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0 || std::cmp_less(CPU_COUNT(&usable), threads)) return;
  for (size_t core = 0, dealt = 0; core < CPU_SETSIZE; ++core)
    seatOfCore_.push_back(CPU_ISSET(core, &usable) ? dealt++ % threads : kNone);
}

void Seats::makeRoomForCaller(std::span<std::jthread> helpers) {
  const auto core = static_cast<size_t>(sched_getcpu());
  const size_t taken = core < seatOfCore_.size() ? seatOfCore_[core] : kNone;
  if (taken == kNone || taken == callerSeat_) return;
  if (const size_t left = std::exchange(callerSeat_, taken); left != kNone) {
    helperInSeat_[left] = helperInSeat_[taken];
    seat(helpers[helperInSeat_[left]], left);
    return;
  }
  for (size_t helper = 0; helper < helpers.size(); ++helper) {
    const size_t free = (taken + 1 + helper) % helperInSeat_.size();
    helperInSeat_[free] = helper;
    seat(helpers[helper], free);
  }
}

/// A helper that the system does not let move is only slower.
void Seats::seat(std::jthread& helper, size_t seat) const {
  cpu_set_t cores{};
  for (size_t core = 0; core < seatOfCore_.size(); ++core) {
    if (seatOfCore_[core] == seat) CPU_SET(core, &cores);
  }
  pthread_setaffinity_np(helper.native_handle(), sizeof cores, &cores);
}

#else

Seats::Seats(size_t /*threads*/) : callerSeat_(kNone) {}
void Seats::makeRoomForCaller(std::span<std::jthread> /*helpers*/) {}

#endif

}  // namespace ks
