/// Reading the elements that arrays of integers name.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

/// Positions on an axis of that length, where the negative ones have counted from its end.
Node toPositions(Graph& graph, const Value& indices, const Affine& length);

/// `positions` has an array or none for each axis of `x`. The arrays broadcast, and their axes take the place
/// of the first axis that has one, or with `inFront` the first place.
Node gatherAxes(Node x, std::vector<Node> positions, bool inFront = false);
Node gatherAxis(Node x, int64_t axis, Node positions);

}  // namespace ks::frontend
