/// The flavour for OpenCL and Level Zero, which SPIR-V calls Kernel: functions that take real pointers.
#pragma once

#include <memory>

#include "render/spirv/flavour.h"

namespace ks::spirv {

std::unique_ptr<Flavour> makeKernelFlavour();

}  // namespace ks::spirv
