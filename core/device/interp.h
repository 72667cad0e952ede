/// The `interp` device. The interpreter checks every access and can be stopped, so it needs no worker.
#pragma once

#include "device/device.h"

namespace ks {

std::unique_ptr<Device> openInterpreter(std::chrono::milliseconds timeout);

}  // namespace ks
