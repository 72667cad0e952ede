/// The rule `trim_padding`, which ends a loop where only padding is left.
#pragma once

#include "rewrite/rule.h"

namespace ks {

Rule trimPaddingRule();

}  // namespace ks
