/// A physical device as plain data, and whether it can run a module.
#pragma once

#include <string>

#include "device/vulkan/instance.h"
#include "device/vulkan/needs.h"

namespace ks::vulkan {

/// The optional features of Vulkan 1.0, 1.1 and 1.2, and of VK_EXT_subgroup_size_control.
struct Features {
  VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroups{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};

  /// Links them, as Vulkan wants them. A copy must be linked anew.
  VkPhysicalDeviceFeatures2* chain(bool withSubgroups);
};

struct Adapter {
  VkPhysicalDevice handle = nullptr;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceVulkan12Properties properties12{};  // NOLINT(*-enum-default-*): the driver fills it
  VkPhysicalDeviceMemoryProperties memory{};
  Features features;
  uint32_t queueFamily = 0;    ///< One that can compute.
  uint32_t timestampBits = 0;  ///< 0 if that family has no clock.
  GpuLimits limits;
  bool requiresWarpSize = false;  ///< Whether a kernel gets `limits.warpThreads` lanes only if it asks.

  [[nodiscard]] std::string_view name() const { return properties.deviceName; }
  [[nodiscard]] bool isSoftware() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  [[nodiscard]] std::string describe() const;
};

Adapter findAdapter(const Instance& instance, size_t ordinal);

/// The features to turn on for a module. Throws if the device lacks one, or if the module is over a limit.
Features featuresFor(const Needs& needs, const Adapter& adapter);

/// The largest buffer all of which a kernel can reach.
uint64_t mostBufferBytes(const Adapter& adapter);

}  // namespace ks::vulkan
