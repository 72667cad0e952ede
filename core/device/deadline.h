/// A stop token for work that must end by a certain time.
#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

namespace ks {

class Deadline {
 public:
  /// The token stops at `when`, or earlier if `cancel` does.
  Deadline(std::chrono::steady_clock::time_point when, const std::stop_token& cancel);

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  [[nodiscard]] bool hasStopped() const { return source_.stop_requested(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> onCancel_;
  std::jthread timer_;
};

}  // namespace ks
