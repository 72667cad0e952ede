#include "app/interrupts.h"

#include <pthread.h>

namespace ks::app {
namespace {

sigset_t onlyInterrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

BlockedInterrupts::BlockedInterrupts() {
  const sigset_t signals = onlyInterrupt();
  pthread_sigmask(SIG_BLOCK, &signals, &before_);
}

BlockedInterrupts::~BlockedInterrupts() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

InterruptWatcher::InterruptWatcher(std::function<void()> onInterrupt)
    : thread_([onInterrupt = std::move(onInterrupt)](const std::stop_token& stop) {
        const sigset_t signals = onlyInterrupt();
        int received = 0;
        while (sigwait(&signals, &received) == 0 && !stop.stop_requested()) onInterrupt();
      }) {}

InterruptWatcher::~InterruptWatcher() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
}

}  // namespace ks::app
