/// A logical device with its one queue: making objects and buffers, and running commands.
#pragma once

#include <span>

#include "device/vulkan/adapter.h"

namespace ks::vulkan {

struct Buffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  std::span<std::byte> mapped;  ///< Empty unless the host can see it.
};

using Recorder = std::function<void(VkCommandBuffer)>;

/// It must outlive all that it makes.
class Gpu {
 public:
  Gpu(const Api& api, const Adapter& adapter, Features features);

  [[nodiscard]] const Api& api() const { return api_; }
  [[nodiscard]] const Adapter& adapter() const { return adapter_; }
  [[nodiscard]] VkDevice device() const { return device_.get(); }

  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Handle>
  [[nodiscard]] Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [device = device(), destroy](Handle owned) { destroy(device, owned, nullptr); }};
  }

  /// Calls a `vkCreate...` function, and pairs what it makes with its `vkDestroy...`.
  template <typename Info, typename Handle>
  [[nodiscard]] Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                      Handle*),
                                   Destroy<Handle> destroy, const Info& info,
                                   std::string_view attempt) const {
    Handle handle = nullptr;
    check(create(device(), &info, nullptr, &handle), attempt);
    return own(handle, destroy);
  }

  [[nodiscard]] Buffer deviceBuffer(size_t bytes) const;
  [[nodiscard]] Buffer hostBuffer(size_t bytes) const;

  /// Makes all that was written so far visible to later kernels and copies, and to the host.
  void barrier(VkCommandBuffer commands) const;
  /// Records commands, submits them and waits for their end.
  void run(const Recorder& record) const;
  /// The same, and returns the milliseconds that they took by the device's clock.
  [[nodiscard]] double time(const Recorder& record) const;

 private:
  [[nodiscard]] Buffer allocate(size_t bytes, VkMemoryPropertyFlags properties) const;

  const Api& api_;
  const Adapter& adapter_;
  Owned<VkDevice> device_;
  VkQueue queue_ = nullptr;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = nullptr;  ///< Freed with its pool.
  Owned<VkQueryPool> timestamps_;
};

}  // namespace ks::vulkan
