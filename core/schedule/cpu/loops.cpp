#include "schedule/cpu/loops.h"

#include <algorithm>

#include "schedule/access.h"
#include "schedule/cost.h"

namespace ks {

int64_t vectorLanes(const Plan& plan, Node stage) {
  return std::clamp<int64_t>(
      static_cast<int64_t>(std::bit_floor<uint64_t>(plan.target().vectorBytes / widestBytes(stage))), 2,
      kMaxLanes);
}

int64_t wantedTasks(const Plan& plan) {
  constexpr int64_t kTasksPerCore = 4;
  return kTasksPerCore * std::max<int64_t>(plan.target().cores, 1);
}

Names outerLoopsForTasks(const Plan& plan, Node stage) {
  std::vector<Node> loops;
  for (const Node loop : realLoops(stage)) {
    loops.push_back(loop);
    if (iterations(loops) >= static_cast<double>(wantedTasks(plan))) break;
  }
  return namesOf(loops);
}

}  // namespace ks
