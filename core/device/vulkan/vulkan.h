/// The device `vulkan`: runs SPIR-V on any driver for Vulkan 1.2 or later.
#pragma once

#include "device/worker/backend.h"

namespace ks {

/// Devices are numbered from 0, discrete GPUs first and software drivers last.
Result<std::unique_ptr<Backend>> openVulkan(size_t ordinal);

}  // namespace ks
