/// Values that are computed over the same loops, and do not wait for each other, share a kernel.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// The last steps of the pass `bufferize`.
void mergeSiblings(Rewriter& rewriter);
Rule mergeSiblingsRule();

}  // namespace ks
