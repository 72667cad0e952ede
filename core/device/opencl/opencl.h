/// The device `opencl`: runs SPIR-V on any OpenCL driver that takes it.
#pragma once

#include "device/worker/backend.h"

namespace ks {

/// Devices are numbered from 0, GPUs first.
Result<std::unique_ptr<Backend>> openOpenCl(size_t ordinal);

}  // namespace ks
