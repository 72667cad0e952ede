/// Warps where the target has none of that size, and reductions that its shuffles cannot do at once.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// Makes plain loops of the warp ranges that the target cannot run, and memory of their shuffles.
Result<> fitWarps(Rewriter& rewriter);
std::vector<Rule> warpFittingRules();

/// The rules that leave only scalars for a warp to reduce.
std::vector<Rule> warpReductionRules();

}  // namespace ks
