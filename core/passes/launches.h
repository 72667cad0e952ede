/// What a graph file can say, and the interpreter can run, but a series of launches cannot do.
#pragma once

#include "ir/diagnostic.h"
#include "ir/node.h"

namespace ks {

/// Refuses a write that no kernel makes, an atomic that two would make, and memory of a kernel's own that is
/// read after its end. A device would give other values than the interpreter.
Result<> checkLaunches(Node root);

}  // namespace ks
