/// Noticing when lavapipe cuts a kernel's loops short.
///
/// In older versions of Mesa, such as 22.3, it gives each thread 65535 iterations for all of its loops
/// together. After that every loop runs its body once, and nothing is reported. So each kernel gets one more
/// loop at its very end: if even that one runs to its end, so did all before it.
#pragma once

#include "device/vulkan/gpu.h"

namespace ks::vulkan {

class LoopGuard {
 public:
  static bool isNeeded(const Adapter& adapter, const Needs& needs);
  /// The module with the extra loop in each kernel. It finds `buffer()` at `binding`.
  static std::vector<uint32_t> addTo(std::span<const uint32_t> header,
                                     std::span<const spirv::Instruction> module, uint32_t binding);

  LoopGuard(const Gpu& gpu, uint32_t binding);

  [[nodiscard]] uint32_t binding() const { return binding_; }
  [[nodiscard]] VkBuffer buffer() const { return status_.handle.get(); }
  /// Throws if a kernel that has run was cut short.
  void check() const;

 private:
  uint32_t binding_;
  Buffer status_;
};

}  // namespace ks::vulkan
