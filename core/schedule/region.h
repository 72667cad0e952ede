/// Which part of a tensor its readers touch in one iteration of a loop.
#pragma once

#include <vector>

#include "ir/affine.h"

namespace ks {

/// [start, start + extent) along one axis.
struct Interval {
  Affine start;
  Node extent;
};

/// The reads of a tensor inside a stage or a reduce, also those of the values that are staged there.
std::vector<Node> readsWithin(Node closer, Node tensor);

/// A box that holds all that `reads` touch while the `outer` ranges stand still. Where that cannot be
/// narrowed, it is the whole axis. In a padded tile it may reach beyond the tensor.
std::vector<Interval> inferRegion(Node tensor, Nodes reads, Nodes outer);

/// The reads in groups that move together with the `outer` ranges. `a @ a.T` has two, and a stencil one.
std::vector<std::vector<Node>> groupNeighbours(Nodes reads, Nodes outer);

/// The elements in a box, with middling run-time sizes.
double typicalCount(const std::vector<Interval>& region);

}  // namespace ks
