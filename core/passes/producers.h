/// The values that a schedule may want to store become named stages.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

/// The first steps of the pass `rangeify`.
void stageProducers(Rewriter& rewriter);
std::vector<Rule> producerRules();

}  // namespace ks
