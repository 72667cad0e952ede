/// One kernel's instructions as one entry point.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

Result<> writeKernel(Flavour& flavour, const Signature& signature);

}  // namespace ks::spirv
