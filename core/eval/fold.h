/// Constant folding, by the same arithmetic that the interpreter runs.
#pragma once

#include "ir/graph.h"

namespace ks {

/// The constant that an elementwise op of constants comes to. None for any other node, and where the
/// result is undefined (`tdiv` by 0) or no constant can hold it (the payload of a NaN).
Node foldConstants(Node node);

}  // namespace ks
