/// What several layers need to know of the floats of 8 and 16 bits.
#pragma once

#include "ir/dtype.h"

namespace ks {

/// Whether it is bf16 or fp8. NumPy knows those only as a user's types, and so has other rules for them.
constexpr bool isFromMlDtypes(DType dtype) { return dtype.isNarrowFloat() && dtype != kF16; }

}  // namespace ks
