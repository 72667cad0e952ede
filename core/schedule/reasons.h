/// Why a default schedule made a kernel of a value, in words for the trace.
#pragma once

#include "schedule/survey.h"

namespace ks {

/// `survey` is of the graph just after the cut. `isNew` says that an earlier action made the value.
std::string explainCut(const Survey& survey, Node stage, bool isNew, const Target& target);

}  // namespace ks
