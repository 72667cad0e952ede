/// A graph's loop nest as indented lines.
#pragma once

#include "workspace/snapshot.h"

namespace ks {

/// The kernels, stages, reduces, tiles, stores and barriers beneath `root`, each inside the loops that it is
/// computed in. Empty for a graph of tensors alone.
std::vector<OutlineLine> outlineOf(Node root);

}  // namespace ks
