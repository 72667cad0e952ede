/// Combining a value over the lanes of a warp, which SPIR-V calls a subgroup.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

/// Every one of the `lanes` must get here, and each gets the result.
Value reduceOverWarp(Flavour& flavour, Op combiner, Value value, int64_t lanes);

}  // namespace ks::spirv
