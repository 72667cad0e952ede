/// A Level Zero device as plain data.
#pragma once

#include "device/level_zero/api.h"

namespace ks::level_zero {

struct Adapter {
  ZeDriver* driver = nullptr;
  ZeDevice* handle = nullptr;
  DeviceProperties properties;
  DeviceComputeProperties compute;
  DeviceModuleProperties modules;
  uint32_t queueGroup = 0;  ///< One that can compute.

  [[nodiscard]] std::string_view name() const { return properties.name.data(); }
  [[nodiscard]] bool roundsCorrectly() const { return (modules.fp32flags & kFloatsRoundDivideAndSqrt) != 0; }
  [[nodiscard]] GpuLimits limits() const;
};

/// The devices of all drivers are numbered together: discrete GPUs, then integrated ones, then others.
Adapter findAdapter(const Api& api, size_t ordinal);

}  // namespace ks::level_zero
