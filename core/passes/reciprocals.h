/// The rule `divide_once`, for quotients that are only the terms of a sum, like an attention's weights.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

Rule divideOnceRule();
void divideOnce(Rewriter& rewriter);

}  // namespace ks
