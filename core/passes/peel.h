/// The rule `peel_edges`, which frees the inside of a loop from the masks that only its ends need.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

Rule peelEdgesRule();
/// Returns whether it has changed the graph.
bool peelEdges(Rewriter& rewriter);

}  // namespace ks
