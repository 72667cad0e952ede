/// The device `ptx-sim`, which runs PTX text on the host.
#pragma once

#include "device/worker/backend.h"

namespace ks {

std::unique_ptr<Backend> openPtxSim();

}  // namespace ks
