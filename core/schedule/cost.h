/// The rough measures by which default schedules choose.
#pragma once

#include "ir/walk.h"

namespace ks {

/// An extent, with a middling value for each run-time size.
int64_t typical(Node extent);
double typicalCount(Nodes extents);
/// The iterations of a nest of these ranges.
double iterations(Nodes ranges);

/// What one evaluation of a node costs, in additions.
int costOf(Node node);
/// What a whole stage costs, in additions.
double workOf(Node stage);
/// Whether a stage has enough work to pay for waking other cores. With a run-time size, it may have.
bool isWorthSharing(Node stage);

/// How many elements an `index` moves in each iteration of `range`, if that is a constant.
std::optional<int64_t> strideOf(Node read, Node range);

}  // namespace ks
