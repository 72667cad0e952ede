/// The operands for which a processor's division is undefined.
#pragma once

#include "ir/graph.h"

namespace ks {

/// True where a `tdiv` or a `tmod` divides by 0, or the lowest integer by -1.
Node divisionTraps(Node division);

}  // namespace ks
