/// An open device with its one queue: allocating memory, building modules and running commands.
#pragma once

#include "device/level_zero/adapter.h"

namespace ks::level_zero {

/// It must outlive all that it makes.
class Gpu {
 public:
  Gpu(const Api& api, const Adapter& adapter);

  [[nodiscard]] Owned<void*> allocate(size_t bytes) const;
  /// Throws the driver's log if it refuses the module.
  [[nodiscard]] Owned<ZeModule*> build(std::span<const uint32_t> words) const;

  /// Records commands, submits them and waits for their end. Only barriers keep them in order.
  void run(const std::function<void(ZeList*)>& record) const;

  /// The same for `count` launches, each of which is recorded to signal an event or none. Returns the
  /// milliseconds from the start of the first to the end of the last.
  using LaunchRecorder = std::function<void(ZeList*, size_t number, ZeEvent* signal)>;
  [[nodiscard]] double time(size_t count, const LaunchRecorder& record) const;

 private:
  [[nodiscard]] KernelTimestampResult takeTimestamps(ZeEvent* event) const;

  const Api& api_;
  const Adapter& adapter_;
  Owned<ZeContext*> context_;
  Owned<ZeQueue*> queue_;
  Owned<ZeList*> list_;
  Owned<ZeEventPool*> eventPool_;
  Owned<ZeEvent*> first_;
  Owned<ZeEvent*> last_;
};

}  // namespace ks::level_zero
