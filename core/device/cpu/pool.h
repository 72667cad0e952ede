/// The threads that share a kernel's tasks.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "device/cpu/seats.h"

namespace ks {

/// Each thread starts on a share of neighbouring tasks, the same at every launch so that its cache stays
/// useful, and then helps with the others' shares. The caller is thread 0.
class ThreadPool {
 public:
  /// Runs the tasks [first, end).
  using Job = std::function<void(size_t thread, int64_t first, int64_t end)>;

  explicit ThreadPool(size_t threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] size_t size() const { return shares_.size(); }
  /// Returns when every task is done. `grain` is the fewest tasks that are worth a call of `job`. If there
  /// are no more than that, it is called once, by the caller.
  void run(int64_t tasks, const Job& job, int64_t grain = 1);

 private:
  /// Processors fetch cache lines in pairs.
  struct alignas(128) Share {
    std::atomic<int64_t> next;
    int64_t end = 0;
  };

  void help(size_t thread, const std::stop_token& stop);
  void awaitLaunchAfter(uint32_t seen) const;
  void announce();
  bool enter();
  void work(size_t thread);

  std::vector<Share> shares_;
  Seats seats_;
  const Job* job_ = nullptr;
  int64_t smallestChunk_ = 1;
  int64_t largestChunk_ = 1;
  std::atomic<uint32_t> launches_;
  /// Whether helpers may still join the launch, and how many are in it. The caller waits for those alone,
  /// never for one that is slow to wake.
  std::atomic<uint32_t> door_;
  std::vector<std::jthread> helpers_;
};

}  // namespace ks
