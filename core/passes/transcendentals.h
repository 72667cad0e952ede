/// `exp`, `tanh` and `log` as plain arithmetic, with no table and no branch, so that they work on vectors.
#pragma once

#include <vector>

#include "rewrite/rule.h"

namespace ks {

/// For f32 and f64. Each result is within 4 ULP, with or without FMA, and the special values are exact.
std::vector<Rule> transcendentalRules();

}  // namespace ks
