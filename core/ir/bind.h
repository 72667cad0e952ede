/// Putting expressions in the place of ranges: how loops are split, merged, inlined and unrolled.
#pragma once

#include "ir/walk.h"

namespace ks {

/// The canonical form of index arithmetic whose sources are canonical. Any other node is left as it is.
Node canonicalIndex(Node node);

/// `root` with a value in the place of each of some ranges that are open in it. The index arithmetic
/// that this touches is made canonical again.
Node bindRanges(Node root, const Replacements& values);

/// The nodes beneath `root` that depend on `range`, each after its sources.
std::vector<Node> dependents(Node root, Node range);

}  // namespace ks
