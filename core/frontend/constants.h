/// The values of NumPy expressions that read no input, for where Python needs one at once: in a shape, a
/// condition or a default.
#pragma once

#include <optional>

#include "ir/array.h"
#include "ir/node.h"

namespace ks::frontend {

/// Nothing if they depend on an input, a run-time size or a loop.
std::optional<Array> constantElements(Node x);
Node constantAt(Graph& graph, const Array& array, int64_t position);

}  // namespace ks::frontend
