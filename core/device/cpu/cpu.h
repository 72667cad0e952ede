/// The `cpu` device: LLVM IR compiled for this processor, and run on all of its cores.
#pragma once

#include "device/worker/backend.h"

namespace ks {

Result<std::unique_ptr<Backend>> openCpu();

}  // namespace ks
