/// Fits kernels that arrive with loops of their own, from `ks.grid` or a graph file, to the target.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// The first steps of the pass `fuse`.
void cutValuesOfLoops(Rewriter& rewriter);
Rule cutValuesRule();

/// The first steps of the pass `schedule`.
Result<> fitWorkgroups(Rewriter& rewriter);
std::vector<Rule> workgroupRules();

}  // namespace ks
