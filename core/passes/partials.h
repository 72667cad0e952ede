/// The rule `accumulate_in_place`, which keeps a table of partial sums in the room of one.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

Rule accumulateInPlaceRule();
void accumulateInPlace(Rewriter& rewriter);

}  // namespace ks
