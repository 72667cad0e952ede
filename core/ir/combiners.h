/// What a combiner does with the values of one reduce, whether it takes them singly or in pairs.
#pragma once

#include <vector>

#include "ir/graph.h"

namespace ks {

/// For each of `values`, what a reduction over no terms gives.
std::vector<Node> identitiesOf(Op combiner, Nodes values);

/// Each value or pair of `a`, combined with the one at its place in `b`.
std::vector<Node> combine(Op combiner, Nodes a, Nodes b);

}  // namespace ks
