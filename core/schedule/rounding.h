/// Values that must be computed only once, because a second copy could round differently.
#pragma once

#include "schedule/survey.h"

namespace ks {

/// Whether a value is both reduced and compared, as in `x == x.max()` and in `argmax`, and its last bit
/// depends on the loops around it. If each reader computed it, no element might be equal to the maximum.
bool copiesCouldDisagree(const Survey& survey, Node stage);

}  // namespace ks
