/// Where a workspace's threads put up snapshots, and anyone takes the latest.
#pragma once

#include <functional>
#include <mutex>

#include "workspace/snapshot.h"

namespace ks {

class Board {
 public:
  [[nodiscard]] std::shared_ptr<const Snapshot> latest() const;
  /// Puts up a changed copy of the latest snapshot. `change` must be quick: readers wait for it.
  void publish(const std::function<void(Snapshot&)>& change);

  void onChange(std::function<void()> wake);
  void wake();

 private:
  mutable std::mutex snapshotMutex_;
  std::shared_ptr<const Snapshot> latest_ = std::make_shared<Snapshot>();
  std::mutex wakeMutex_;
  std::function<void()> wake_;
};

}  // namespace ks
