/// How finely a CPU's threads should share a kernel, now that its run-time sizes are known.
#pragma once

#include "ir/program.h"

namespace ks {

/// The fewest of a kernel's `tasks` that are worth handing to a thread. That is all of them if run-time sizes
/// have turned out too small for sharing. Where the schedule knew every size, its word stands.
int64_t grainOf(const LinearKernel& kernel, const Sizes& sizes, int64_t tasks);

}  // namespace ks
