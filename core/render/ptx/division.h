/// Division by constants, as multiplications and shifts. A GPU has no divider, and ptxas computes a
/// reciprocal at run time for a `div` even by 8.
#pragma once

#include "render/ptx/builder/builder.h"

namespace ks::ptx {

/// `x / divisor`, rounded towards zero. `x` has 32 or 64 bits and lies within `bounds`; `divisor` is
/// positive.
Value divideByConstant(Builder& builder, const Value& x, Bounds bounds, int64_t divisor);
/// What that leaves over, with the sign of `x`.
Value remainderByConstant(Builder& builder, const Value& x, Bounds bounds, int64_t divisor);

}  // namespace ks::ptx
