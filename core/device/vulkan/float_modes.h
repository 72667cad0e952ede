/// Asking a device for as much of IEEE 754 as it offers. A module cannot ask for that by itself, because it
/// must also run where these modes are missing.
#pragma once

#include "device/vulkan/adapter.h"

namespace ks::vulkan {

bool keepsDenormals(const Adapter& adapter, uint32_t width);

/// The module, in which each kernel keeps denormals and rounds to nearest if the device can promise that.
std::vector<uint32_t> withFloatModes(std::span<const uint32_t> module, const Adapter& adapter);

}  // namespace ks::vulkan
