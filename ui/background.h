/// Work that is too slow for the drawing thread, which asks for its result and never waits for it.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <utility>

namespace ks::ui {

template <typename T>
class Background {
 public:
  /// Whether a result has yet to be taken. Start no job while one has.
  [[nodiscard]] bool busy() const { return result_.valid(); }

  /// Calls `job` on another thread, and then `wake`.
  template <typename Job>
  void start(Job job, std::function<void()> wake) {
    std::packaged_task<T()> task(std::move(job));
    result_ = task.get_future();
    thread_ = std::jthread([task = std::move(task), wake = std::move(wake)]() mutable {
      task();
      wake();
    });
  }

  /// The job's result, once, when it is ready.
  std::optional<T> take() {
    if (!busy() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return std::nullopt;
    return result_.get();
  }

 private:
  std::future<T> result_;
  std::jthread thread_;
};

}  // namespace ks::ui
