/// The ops that count, find and move bits, and the packed dot products. PTX has them for 32 and 64 bits.
#pragma once

#include "render/ptx/builder/builder.h"

namespace ks::ptx {

/// `dtype` is that of the result.
Value bitOperation(Builder& builder, Op op, DType dtype, std::span<const Value> sources);

}  // namespace ks::ptx
