/// Ctrl-C as a call on an ordinary thread, where anything may be done about it.
#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace ks::app {

/// Blocks SIGINT in this thread, and so in the threads and workers that start from it while this lives.
class BlockedInterrupts {
 public:
  BlockedInterrupts();
  ~BlockedInterrupts();
  BlockedInterrupts(const BlockedInterrupts&) = delete;
  BlockedInterrupts& operator=(const BlockedInterrupts&) = delete;

 private:
  sigset_t before_{};
};

/// Calls `onInterrupt` for each SIGINT. Every thread must have it blocked.
class InterruptWatcher {
 public:
  explicit InterruptWatcher(std::function<void()> onInterrupt);
  ~InterruptWatcher();
  InterruptWatcher(const InterruptWatcher&) = delete;
  InterruptWatcher& operator=(const InterruptWatcher&) = delete;

 private:
  std::jthread thread_;
};

}  // namespace ks::app
