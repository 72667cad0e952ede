/// A physical device as plain data, and whether it can run a module.
#pragma once

#include <string>

#include "device/vulkan/instance.h"
#include "device/vulkan/needs.h"

namespace ks::vulkan {

/// The optional features of Vulkan 1.0, 1.1 and 1.2.
struct Features {
  VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};

  /// Links the three, as Vulkan wants them. A copy must be linked anew.
  VkPhysicalDeviceFeatures2* chain();
};

struct Adapter {
  VkPhysicalDevice handle = nullptr;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceVulkan12Properties properties12{};
  VkPhysicalDeviceMemoryProperties memory{};
  Features features;
  uint32_t queueFamily = 0;    ///< One that can compute.
  uint32_t timestampBits = 0;  ///< 0 if that family has no clock.

  [[nodiscard]] std::string_view name() const { return properties.deviceName; }
  [[nodiscard]] bool isSoftware() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  [[nodiscard]] std::string describe() const;
};

Adapter findAdapter(const Instance& instance, size_t ordinal);

/// The features to turn on for a module. Throws if the device lacks one, or if the module is over a limit.
Features featuresFor(const Needs& needs, const Adapter& adapter);

/// Throws if a kernel could not reach all of such a buffer.
void checkBufferSize(std::string_view name, int64_t bytes, const Adapter& adapter);

/// How many workgroups to launch. A kernel strides over its tasks, so there may be fewer than those.
uint32_t groupsFor(int64_t tasks, const Adapter& adapter);

}  // namespace ks::vulkan
