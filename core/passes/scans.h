/// Running values on a CPU: along memory in vectors, and across it with a row of totals.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

std::vector<Rule> scanRules();
/// Before any other rule of `accumulate` makes the running values scalar loops.
Result<> vectorizeScans(Rewriter& rewriter);

}  // namespace ks
