/// The device `level-zero`: runs the same SPIR-V as `opencl`, through Intel's own interface.
#pragma once

#include "device/worker/backend.h"

namespace ks {

/// Devices are numbered from 0, discrete GPUs first.
Result<std::unique_ptr<Backend>> openLevelZero(size_t ordinal);

}  // namespace ks
