/// The device `cuda`, which hands PTX text to NVIDIA's driver.
#pragma once

#include "device/worker/backend.h"

namespace ks {

/// `number` counts the GPUs that the driver shows, in its order.
Result<std::unique_ptr<Backend>> openCuda(size_t number);

}  // namespace ks
