// Arguments that are likely to show an error.
#pragma once

#include "ir/array.h"
#include "ir/op.h"

namespace ks::test {

/// An array of `count` elements for each source of an op. First come the special values of the dtype, in
/// every pair that fits. The others are random: bit patterns, ordinary numbers, and the hard cases of that
/// op.
std::vector<Array> samplesFor(Op op, DType dtype, int64_t count, uint64_t seed = 0);

}  // namespace ks::test
