/// The lowest values of run-time sizes. They are 1, unless the kernel makes sense only from a higher one on.
#pragma once

#include "frontend/extents.h"
#include "ir/array.h"

namespace ks::frontend {

/// Whether a <= b holds, or does for every large enough run-time size. The kernel then takes no smaller one.
bool requireAtMost(const Affine& a, const Affine& b);
/// For each run-time size that has been required to be larger, the same with that lowest value.
Replacements requiredSizes(const Graph& graph);
/// Raises one size by the least amount that spares a slice from being cut to fit. False if none is cut.
bool raiseForSlices(Graph& graph, Sizes& lowest);
Node withLowest(Node size, int64_t lowest);

}  // namespace ks::frontend
