/// The default schedules. They use only the actions that a user has.
#pragma once

#include <set>

#include "schedule/plan.h"

namespace ks {

/// Whether computing a value where it is read costs less than storing it.
bool isWorthInlining(const Plan& plan, Node stage);

/// Inlines each value that is worth it, but for those in `spared`.
void planFusion(Plan& plan, const std::set<std::string, std::less<>>& spared);

/// Vectors, register tiles, packed panels, threads, and values staged in their readers' loops.
void planForCpu(Plan& plan);
/// Wide and coalesced accesses, warps or workgroups for rows, and tiles in shared memory and registers.
void planForGpu(Plan& plan);

/// Whether a default schedule should take on this stage: nobody has changed its loops, and it has elements.
bool wantsSchedule(Node stage);

}  // namespace ks
