#include "workspace/task_queue.h"

namespace ks {

TaskQueue::TaskQueue() : thread_([this] { serve(); }) {}

TaskQueue::~TaskQueue() {
  post([this] { closing_ = true; });
  thread_.join();
}

void TaskQueue::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

bool TaskQueue::hasBacklog() const {
  const std::scoped_lock lock(mutex_);
  return !tasks_.empty();
}

void TaskQueue::serve() {
  while (!closing_) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace ks
