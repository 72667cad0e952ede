/// Which values are inlined by default.

#include <algorithm>

#include "schedule/cost.h"
#include "schedule/defaults.h"
#include "schedule/use.h"

namespace ks {
namespace {

/// Up to this many additions for all reads together, computing again beats a store and the loads.
constexpr int kCheapToRepeat = 8;
/// A GPU does this many evaluations in the time that it takes to store a value and load it again.
constexpr double kFreeRepeatsOnGpu = 3.5;

/// Whether the default schedules understand a node. They are made for what `rangeify` leaves.
bool isOrdinary(Node node) {
  return !node.dtype().isVector() && !node.dtype().isVoid() && !node.is(Op::If) && !touchesMemory(node);
}

}  // namespace

bool isWorthInlining(const Plan& plan, Node stage) {
  if (stage.space() != Space::Undecided || !isUnscheduled(stage)) return false;
  size_t cost = 0;
  bool reduces = false;
  for (const Node node : bodyOf(stage)) {
    if (node.is(Op::Scan) || (node.is(Op::Index) && node[0].is(Op::Stage) && isLocal(node[0]))) return false;
    if (!isOrdinary(node)) return false;
    reduces = reduces || node.is(Op::Reduce);
    cost += costOf(node);
  }
  const Use use = useOf(plan.survey(), stage);
  if (use.reads == 0) return false;
  const double repeats = use.repeats;
  // A reduction goes only into its epilogue, whose loops can then be scheduled as its own.
  if (reduces) {
    return use.reads == 1 && repeats <= 1 && use.plainIndices && !use.inReduction && !use.inScan &&
           !use.inIndex;
  }
  const bool isMatmulOperand = use.inReduction && repeats > static_cast<double>(2 * use.reads);
  const double freeRepeats = plan.target().isGpu() ? kFreeRepeatsOnGpu : 1;
  return repeats <= 1 || (!isMatmulOperand && (repeats <= freeRepeats || cost * use.reads <= kCheapToRepeat));
}

void planFusion(Plan& plan, const std::set<std::string, std::less<>>& spared) {
  // Readers first: only then is it known how often a value is read.
  Names names = namesOf(plan.survey().stages());
  std::ranges::reverse(names);
  for (const std::string& name : names) {
    if (!spared.contains(name) && isWorthInlining(plan, plan.value(name))) plan.add({Verb::Inline, {name}});
  }
}

bool wantsSchedule(Node stage) {
  const auto isPlain = [](Node range) {
    return range.axisKind() == AxisKind::Loop && range.dtype() == kIndex && range[0].openRanges().empty() &&
           range[0].bounds().hi > 0;
  };
  const auto isSimple = [&](Node node) {
    return isOrdinary(node) && std::ranges::all_of(node.loops(), isPlain) &&
           (!node.is(Op::Index) || node[0].openRanges().empty());
  };
  return isUnscheduled(stage) && std::ranges::all_of(stage.loops(), isPlain) &&
         std::ranges::all_of(bodyOf(stage), isSimple);
}

}  // namespace ks
