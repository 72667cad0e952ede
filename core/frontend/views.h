/// How a view follows the array that it looks at, and how a write through the view gets back to it.
#pragma once

#include "frontend/tensors.h"

namespace ks::frontend {

/// The elements that a slice picks along each axis, once some axes have been reversed.
struct Slice {
  Extents starts;
  Extents counts;
  Extents steps;
  Axes reversed;
};

Node sliced(Node x, const Slice& slice);
/// `x` with other elements in a slice. `part` has as many, or no axes.
Node withSlice(Node x, const Slice& slice, Node part);

/// Nodes that only rearrange their first source, in the order in which they apply.
using Moves = std::vector<Node>;

/// `moves`, and then those that lead from `x` to `view`. Nothing if other ops do.
std::optional<Moves> extended(Moves moves, Node x, Node view);
/// The view that the moves make of `x`.
Node moved(Node x, const Moves& moves);
/// `x` with other elements in that view. None if the view shows an element twice.
Node writtenBack(Node x, const Moves& moves, Node view);

}  // namespace ks::frontend
