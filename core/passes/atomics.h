/// An atomic is an effect and a value at once, and must happen exactly as often as it was written to.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// Makes each atomic depend on all the loops and branches around it, so that no rewrite can hoist it.
void tieAtomics(Rewriter& rewriter);
Rule tieAtomicRule();

/// Makes a scalar atomic of each lane of a vector one.
void splitAtomics(Rewriter& rewriter);
Rule splitAtomicRule();

}  // namespace ks
