/// Exchanging and combining values among the lanes of a warp, which SPIR-V calls a subgroup.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

/// `value` as the lane `lane % lanes` has it. Every one of the `lanes` must get here.
Value shuffleFrom(Flavour& flavour, Value value, Value lane, int64_t lanes);

/// Every one of the `lanes` must get here, and each gets the result.
Value reduceOverWarp(Flavour& flavour, Op combiner, Value value, int64_t lanes);

}  // namespace ks::spirv
