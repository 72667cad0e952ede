#include "device/cpu/pool.h"

#include <algorithm>
#include <chrono>

namespace ks {
namespace {

constexpr uint32_t kDoorOpen = 1U << 31;
/// Enough that a thread which loses its core holds up little, and few enough that taking one costs nothing.
constexpr int64_t kChunksInShare = 16;
/// Towards a share's end its chunks shrink, so that all threads finish together.
constexpr int64_t kChunksInRest = 4;
/// Longer than the gap between two launches, also with a request in between. Waking takes tens of
/// microseconds.
constexpr std::chrono::microseconds kSpinTime{500};

/// Lets another thread have the core now and then: it may be the one that we are waiting for.
void relax(int spins) {
  if (spins % 64 == 0) std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

ThreadPool::ThreadPool(size_t threads) : shares_(threads), seats_(threads) {
  for (size_t thread = 1; thread < threads; ++thread) {
    helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(thread, stop); });
  }
}

void ThreadPool::run(int64_t tasks, const Job& job, int64_t grain) {
  if (tasks <= grain || helpers_.empty()) {
    job(0, 0, tasks);
    return;
  }
  seats_.makeRoomForCaller(helpers_);
  const auto threads = static_cast<int64_t>(size());
  int64_t first = 0;
  for (int64_t thread = 0; thread < threads; ++thread) {
    shares_[thread].next.store(first, std::memory_order_relaxed);
    first += (tasks / threads) + (thread < tasks % threads ? 1 : 0);
    shares_[thread].end = first;
  }
  job_ = &job;
  smallestChunk_ = grain;
  largestChunk_ = std::max(grain, tasks / threads / kChunksInShare);
  door_ = kDoorOpen;
  announce();
  work(0);
  door_ &= ~kDoorOpen;
  for (int spins = 1; door_ != 0; spins = (spins % 64) + 1) relax(spins);
}

void ThreadPool::help(size_t thread, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { announce(); });
  while (true) {
    const uint32_t seen = launches_;
    if (stop.stop_requested()) return;
    if (enter()) {
      work(thread);
      --door_;
    }
    awaitLaunchAfter(seen);
  }
}

void ThreadPool::awaitLaunchAfter(uint32_t seen) const {
  const auto bedtime = std::chrono::steady_clock::now() + kSpinTime;
  for (int spins = 1; launches_ == seen && std::chrono::steady_clock::now() < bedtime; ++spins) relax(spins);
  launches_.wait(seen);
}

void ThreadPool::announce() {
  ++launches_;
  launches_.notify_all();
}

bool ThreadPool::enter() {
  for (uint32_t door = door_; (door & kDoorOpen) != 0;) {
    if (door_.compare_exchange_weak(door, door + 1)) return true;
  }
  return false;
}

void ThreadPool::work(size_t thread) {
  for (size_t turn = 0; turn < size(); ++turn) {
    Share& share = shares_[(thread + turn) % size()];
    const auto rest = [&] { return share.end - share.next.load(std::memory_order_relaxed); };
    for (int64_t left = rest(); left > 0; left = rest()) {
      const int64_t chunk = std::clamp(left / kChunksInRest, smallestChunk_, largestChunk_);
      const int64_t first = share.next.fetch_add(chunk, std::memory_order_relaxed);
      if (first < share.end) (*job_)(thread, first, std::min(first + chunk, share.end));
    }
  }
}

}  // namespace ks
