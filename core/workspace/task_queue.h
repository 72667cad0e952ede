/// A thread that carries out tasks in the order in which they were posted.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace ks {

class TaskQueue {
 public:
  TaskQueue();
  /// Finishes the tasks that wait, since one of them may be saving the user's work.
  ~TaskQueue();
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;

  /// `task` must not throw.
  void post(std::function<void()> task);
  /// Whether a task waits behind the one that is running.
  [[nodiscard]] bool hasBacklog() const;

 private:
  void serve();

  mutable std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace ks
