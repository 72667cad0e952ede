#include "device/deadline.h"

#include <condition_variable>

namespace ks {

Deadline::Deadline(std::chrono::steady_clock::time_point when, const std::stop_token& cancel)
    : onCancel_(cancel, [this] { source_.request_stop(); }),
      timer_([this, when](const std::stop_token& finished) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_until(lock, finished, when, [] { return false; });
        if (!finished.stop_requested()) source_.request_stop();
      }) {}

}  // namespace ks
