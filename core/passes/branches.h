/// A branch is a loop that runs once or not at all, so no renderer has to know `if`.
#pragma once

#include "rewrite/rule.h"

namespace ks {

Rule branchRule();

}  // namespace ks
