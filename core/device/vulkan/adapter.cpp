#include "device/vulkan/adapter.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

namespace ks::vulkan {
namespace {

/// Offsets and workgroup ids must fit a signed 32-bit integer, whatever more a device allows.
constexpr int64_t kMaxI32 = std::numeric_limits<int32_t>::max();

/// The feature that a capability depends on.
struct FeatureRow {
  spv::Capability capability;
  std::string_view purpose;
  std::string_view name;
  VkBool32& (*flag)(Features&);
};

#define KS_FEATURE(part, name) #name, [](Features& features) -> VkBool32& { return features.part.name; }
constexpr auto kFeatures = std::to_array<FeatureRow>({
    {spv::Capability::Float64, "f64", KS_FEATURE(core.features, shaderFloat64)},
    {spv::Capability::Int64, "64-bit integers or run-time sizes", KS_FEATURE(core.features, shaderInt64)},
    {spv::Capability::Int16, "16-bit integers", KS_FEATURE(core.features, shaderInt16)},
    {spv::Capability::Int8, "8-bit integers or bool buffers", KS_FEATURE(v12, shaderInt8)},
    {spv::Capability::StorageBuffer16BitAccess, "16-bit buffers", KS_FEATURE(v11, storageBuffer16BitAccess)},
    {spv::Capability::StorageBuffer8BitAccess, "8-bit or bool buffers",
     KS_FEATURE(v12, storageBuffer8BitAccess)},
});
#undef KS_FEATURE

[[noreturn]] void lacks(const Adapter& adapter, std::string_view feature, std::string_view purpose) {
  throw Failure(fmt::format("the kernel uses {}, but {} lacks {}", purpose, adapter.name(), feature));
}

void checkLimit(const Adapter& adapter, std::string_view what, uint32_t needed, uint32_t allowed) {
  if (needed <= allowed) return;
  throw Failure(fmt::format("a kernel needs {} {}, but {} allows {}", needed, what, adapter.name(), allowed));
}

void checkLimits(const Needs& needs, const Adapter& adapter) {
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  checkLimit(adapter, "buffers", needs.bindings,
             std::min({limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers,
                       limits.maxPerStageResources}));
  checkLimit(adapter, "run-time sizes", needs.pushConstantBytes / sizeof(int64_t),
             limits.maxPushConstantsSize / sizeof(int64_t));
  checkLimit(adapter, "threads in a workgroup", needs.blockThreads,
             std::min(limits.maxComputeWorkGroupSize[0], limits.maxComputeWorkGroupInvocations));
}

void checkFloats(const Needs& needs, const Adapter& adapter) {
  for (const uint32_t width : needs.preservedWidths) {
    const VkBool32 kept = width == 64 ? adapter.properties12.shaderSignedZeroInfNanPreserveFloat64
                                      : adapter.properties12.shaderSignedZeroInfNanPreserveFloat32;
    if (kept == VK_TRUE) continue;
    lacks(adapter, fmt::format("shaderSignedZeroInfNanPreserveFloat{}", width), fmt::format("f{}", width));
  }
}

void findQueueFamily(const Api& api, Adapter& adapter) {
  uint32_t count = 0;
  api.vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api.vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, families.data());
  const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& one) {
    return (one.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (family == families.end()) throw Failure(fmt::format("{} cannot run compute shaders", adapter.name()));
  adapter.queueFamily = static_cast<uint32_t>(family - families.begin());
  adapter.timestampBits = family->timestampValidBits;
}

}  // namespace

VkPhysicalDeviceFeatures2* Features::chain() {
  core.pNext = &v11;
  v11.pNext = &v12;
  return &core;
}

std::string Adapter::describe() const {
  return fmt::format("{}, {}{}; may flush denormals, round mulacc twice, and round fdiv and sqrt loosely",
                     name(), properties12.driverInfo, isSoftware() ? ", a software driver" : "");
}

Adapter findAdapter(const Instance& instance, size_t ordinal) {
  const std::vector<VkPhysicalDevice> devices = instance.devices();
  if (devices.empty()) throw Failure("no Vulkan driver found a device");
  if (ordinal >= devices.size()) {
    throw Failure(fmt::format("there is no vulkan:{}: the last is vulkan:{}", ordinal, devices.size() - 1));
  }
  const Api& api = instance.api();
  Adapter adapter{.handle = devices[ordinal]};
  api.vkGetPhysicalDeviceProperties(adapter.handle, &adapter.properties);
  if (adapter.properties.apiVersion < VK_API_VERSION_1_2) {
    throw Failure(fmt::format("the driver of {} is older than Vulkan 1.2", adapter.name()));
  }
  adapter.properties12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &adapter.properties12};
  api.vkGetPhysicalDeviceProperties2(adapter.handle, &all);
  api.vkGetPhysicalDeviceFeatures2(adapter.handle, adapter.features.chain());
  api.vkGetPhysicalDeviceMemoryProperties(adapter.handle, &adapter.memory);
  findQueueFamily(api, adapter);
  return adapter;
}

Features featuresFor(const Needs& needs, const Adapter& adapter) {
  Features offered = adapter.features;
  Features wanted;
  for (const FeatureRow& row : kFeatures) {
    if (!needs.capabilities.contains(row.capability)) continue;
    if (row.flag(offered) != VK_TRUE) lacks(adapter, row.name, row.purpose);
    row.flag(wanted) = VK_TRUE;
  }
  checkFloats(needs, adapter);
  checkLimits(needs, adapter);
  return wanted;
}

void checkBufferSize(std::string_view name, int64_t bytes, const Adapter& adapter) {
  // Buffers are allocated in whole words.
  const int64_t allowed = std::min<int64_t>(adapter.properties.limits.maxStorageBufferRange, kMaxI32) / 4 * 4;
  if (bytes <= allowed) return;
  throw Failure(
      fmt::format("the buffer '{}' has {} bytes, but {} allows {}", name, bytes, adapter.name(), allowed));
}

uint32_t groupsFor(int64_t tasks, const Adapter& adapter) {
  const int64_t allowed = std::min<int64_t>(adapter.properties.limits.maxComputeWorkGroupCount[0], kMaxI32);
  return static_cast<uint32_t>(std::clamp<int64_t>(tasks, 1, allowed));
}

}  // namespace ks::vulkan
