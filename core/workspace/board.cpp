#include "workspace/board.h"

#include <utility>

namespace ks {

std::shared_ptr<const Snapshot> Board::latest() const {
  const std::scoped_lock lock(snapshotMutex_);
  return latest_;
}

void Board::publish(const std::function<void(Snapshot&)>& change) {
  std::shared_ptr<const Snapshot> old;  // May be the last owner of large graphs, so it outlives the lock.
  {
    const std::scoped_lock lock(snapshotMutex_);
    auto next = std::make_shared<Snapshot>(*latest_);
    change(*next);
    old = std::exchange(latest_, std::move(next));
  }
  wake();
}

void Board::onChange(std::function<void()> wake) {
  const std::scoped_lock lock(wakeMutex_);
  wake_ = std::move(wake);
}

void Board::wake() {
  const std::scoped_lock lock(wakeMutex_);
  if (wake_) wake_();
}

}  // namespace ks
