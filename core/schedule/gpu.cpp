/// The default schedule for a GPU: a kernel for each value, and a thread for each of its elements.

#include <algorithm>

#include "schedule/cost.h"
#include "schedule/defaults.h"

namespace ks {
namespace {

constexpr int64_t kBlockThreads = 256;
constexpr int64_t kWarpThreads = 32;
/// A long reduction with fewer results than this is first cut into this many partial ones.
constexpr int64_t kPartialResults = 4096;

void giveToThreads(Plan& plan, const std::string& name) {
  const Node stage = plan.value(name);
  std::vector<Node> loops(std::from_range, stage.loops());
  for (const Node scan : bodyOf(stage, Op::Scan)) std::erase(loops, scan[1]);
  if (loops.empty()) return;
  const Names axes = namesOf(loops);
  if (axes.size() > 1) plan.add({Verb::Merge, axes});
  const int64_t elements = std::min(plan.axis(axes[0])[0].bounds().hi, kBlockThreads);
  const int64_t warps = (elements + kWarpThreads - 1) / kWarpThreads;
  plan.add({Verb::Block, {axes[0]}, std::min(warps * kWarpThreads, plan.target().blockThreads)});
  plan.add({Verb::Grid, {axes[0]}});
}

/// Neighbouring threads take neighbouring terms, so that their loads coalesce.
void shareLongReductions(Plan& plan, const std::string& name) {
  const Node stage = plan.value(name);
  if (iterations(stage.loops()) * kWarpThreads > kPartialResults) return;
  for (const Node reduce : bodyOf(stage, Op::Reduce)) {
    const Names axes = namesOf(reduce.loops());
    if (iterations(reduce.loops()) < 4 * kPartialResults) continue;
    if (axes.size() > 1) plan.add({Verb::Merge, axes});
    const std::string partial =
        plan.add({Verb::Factor, {plan.add({Verb::Split, {axes[0]}, kPartialResults})}});
    plan.add({Verb::Cut, {partial}});
    giveToThreads(plan, partial);
  }
}

}  // namespace

void planForGpu(Plan& plan) {
  for (const std::string& name : namesOf(plan.survey().stages())) {
    const Node stage = plan.value(name);
    if (isLocal(stage) || !wantsSchedule(stage)) continue;
    if (stage.space() == Space::Undecided) plan.add({Verb::Cut, {name}});
    shareLongReductions(plan, name);
    giveToThreads(plan, name);
  }
}

}  // namespace ks
