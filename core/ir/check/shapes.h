/// The part of `checkNode` that compares shapes. Nothing here makes a node, so checking never moves an id.
#pragma once

#include "ir/diagnostic.h"
#include "ir/node.h"

namespace ks {

/// A tuple of scalars of dtype `index`. `role` is what a message calls it.
Result<> checkIndices(Node tuple, std::string_view role);
/// Indices that may be extents: none is below 0, and together they count fewer elements than fit in memory.
Result<> checkShape(Node shape);
/// Whether two shapes are equal whatever the run-time sizes are.
bool provesSameShape(Node a, Node b);

/// The sources after the tensor, for a movement op, `reduce_axis` or `scan_axis`.
Result<> checkAgainstShape(Op op, Node shape, Nodes sources);

}  // namespace ks
