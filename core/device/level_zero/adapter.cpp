#include "device/level_zero/adapter.h"

#include <algorithm>

#include <fmt/format.h>

#include "device/worker/kernel_module.h"

namespace ks::level_zero {
namespace {

/// Asks a function first for the length of its list, then for the items.
template <typename Item, typename Query, typename... Subject>
std::vector<Item> queryList(std::string_view attempt, Query query, Subject... subject) {
  uint32_t count = 0;
  check(query(subject..., &count, nullptr), attempt);
  std::vector<Item> items(count);
  if (count > 0) check(query(subject..., &count, items.data()), attempt);
  items.resize(count);
  return items;
}

std::vector<Adapter> listAdapters(const Api& api) {
  constexpr std::string_view kAttempt = "list Level Zero's devices";
  std::vector<Adapter> adapters;
  for (ZeDriver* driver : queryList<ZeDriver*>(kAttempt, api.zeDriverGet)) {
    for (ZeDevice* device : queryList<ZeDevice*>(kAttempt, api.zeDeviceGet, driver)) {
      adapters.push_back({.driver = driver, .handle = device});
      check(api.zeDeviceGetProperties(device, &adapters.back().properties), kAttempt);
    }
  }
  std::ranges::stable_sort(adapters, {}, [](const Adapter& one) {
    return std::pair(one.properties.type != kDeviceTypeGpu,
                     (one.properties.flags & kDeviceIsIntegrated) != 0);
  });
  return adapters;
}

}  // namespace

GpuLimits Adapter::limits() const {
  const auto sizes = std::span(compute.subGroupSizes)
                         .first(std::min<size_t>(compute.numSubGroupSizes, compute.subGroupSizes.size()));
  // A workgroup runs on one subslice, as it does on one multiprocessor of NVIDIA's.
  return {.cores = int64_t{properties.numSlices} * properties.numSubslicesPerSlice,
          .blockThreads = std::min(compute.maxTotalGroupSize, compute.maxGroupSize[0]),
          .warpThreads = bestWarpThreads({sizes.begin(), sizes.end()}),
          .sharedBytes = compute.maxSharedLocalMemory};
}

Adapter findAdapter(const Api& api, size_t ordinal) {
  const std::vector<Adapter> adapters = listAdapters(api);
  checkOrdinal("Level Zero", "level-zero", ordinal, adapters.size());
  Adapter adapter = adapters[ordinal];
  const std::string attempt = fmt::format("ask {} for its limits", adapter.name());
  check(api.zeDeviceGetComputeProperties(adapter.handle, &adapter.compute), attempt);
  check(api.zeDeviceGetModuleProperties(adapter.handle, &adapter.modules), attempt);
  const auto groups = queryList<CommandQueueGroupProperties>(
      attempt, api.zeDeviceGetCommandQueueGroupProperties, adapter.handle);
  const auto group = std::ranges::find_if(
      groups, [](const CommandQueueGroupProperties& one) { return (one.flags & kQueueGroupComputes) != 0; });
  if (group == groups.end() || adapter.modules.spirvVersionSupported == 0) {
    throw DriverFailure(fmt::format("{} cannot run SPIR-V kernels", adapter.name()));
  }
  adapter.queueGroup = static_cast<uint32_t>(group - groups.begin());
  return adapter;
}

}  // namespace ks::level_zero
