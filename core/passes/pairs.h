/// The combiners that take pairs, in terms of elementwise ops.
#pragma once

#include "rewrite/rule.h"

namespace ks {

std::vector<Rule> pairRules();

}  // namespace ks
