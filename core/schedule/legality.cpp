/// Which arrangements of loops a target can run. Every action is checked here, so none has to foresee the
/// others.

#include <algorithm>

#include <fmt/format.h>

#include "ir/affine.h"
#include "schedule/apply.h"

namespace ks {
namespace {

constexpr int64_t kMostRegisters = 4096;

Result<> checkAxis(Node range, const Target& target) {
  const AxisKind kind = range.axisKind();
  if (isParallel(kind) && (kind == AxisKind::Thread) == target.isGpu()) {
    return fail(fmt::format("the target {} has no {} axes", target.name, name(kind)),
                target.isGpu() ? "a GPU has `grid` and `block`" : "a CPU has `thread`");
  }
  if (!isLane(kind) && kind != AxisKind::Block) return {};
  Bounds allowed{1, kind == AxisKind::Block ? target.blockThreads : kMostCopies};
  if (kind == AxisKind::Vector) allowed = {2, kMaxLanes};
  const int64_t extent = range[0].asInteger().value_or(0);
  const bool hasHalves = kind != AxisKind::Vector || std::has_single_bit(static_cast<uint64_t>(extent));
  if (extent >= allowed.lo && extent <= allowed.hi && hasHalves) return {};
  return fail(fmt::format("the {} axis {} needs a constant extent from {} to {}{}", name(kind), range.name(),
                          allowed.lo, allowed.hi, kind == AxisKind::Vector ? " that is a power of two" : ""),
              fmt::format("a count splits such an axis off: `{} AXIS 8`", name(kind)));
}

Result<> checkLanes(Node node) {
  Node vector;
  int64_t copies = 1;
  for (const Node range : node.openRanges()) {
    if (!isLane(range.axisKind())) continue;
    if (node.is(Op::Stage)) {
      return fail(fmt::format("{} is staged inside the lanes of {}", node.name(), range.name()),
                  "make the lanes first, and stage at a loop outside them");
    }
    if (range.axisKind() == AxisKind::Unroll) {
      copies *= range[0].integer();
      if (copies > kMostCopies)
        return fail(fmt::format("unrolling would make more than {} copies", kMostCopies));
    } else if (vector) {
      return fail(fmt::format("a value would have two vector axes, {} and {}", vector.name(), range.name()),
                  "unroll one of them");
    } else {
      vector = range;
    }
  }
  return {};
}

Result<> checkParallelLoops(Node closer) {
  const Nodes loops = closer.loops();
  for (size_t i = 0; i < loops.size(); ++i) {
    const AxisKind kind = loops[i].axisKind();
    if (!isParallel(kind)) continue;
    if (closer.is(Op::Reduce)) {
      return fail(fmt::format("{} is reduced, so its iterations cannot run apart", loops[i].name()),
                  "`factor` makes partial results that can");
    }
    if (isLocal(closer))
      return fail(fmt::format("{} is staged inside another kernel, so it runs on that kernel's threads",
                              closer.name()));
    const bool afterGrid = i == 1 && kind == AxisKind::Block && loops[0].axisKind() == AxisKind::Grid;
    if (i > 0 && !afterGrid) {
      return fail(fmt::format("{} is a {} axis inside {}", loops[i].name(), name(kind), loops[i - 1].name()),
                  "a kernel has one parallel axis of each kind, outermost; `merge` makes one of several");
    }
  }
  return {};
}

Result<> checkNode(Node node, const Survey& survey, const Target& target) {
  if (node.is(Op::Range)) KS_TRY(checkAxis(node, target));
  if (node.is(Op::Stage) || node.is(Op::Reduce)) KS_TRY(checkParallelLoops(node));
  if (node.is(Op::Scan) && (survey.nest().loopOf(node) != node[1] || node[1].axisKind() != AxisKind::Loop)) {
    return fail("a running value needs its axis whole, as its innermost plain loop");
  }
  if (node.is(Op::Stage) && node.space() == Space::Register) {
    const Affine count = elementCount(node.shape());
    if (!count.isConstant() || count.constant() > kMostRegisters) {
      return fail(fmt::format("{} would need more than {} registers", node.name(), kMostRegisters),
                  "stage it at an inner loop");
    }
  }
  return checkLanes(node);
}

}  // namespace

Result<> checkLoops(const Survey& survey, const Target& target) {
  for (const Node node : survey.nodes()) KS_TRY(checkNode(node, survey, target));
  return {};
}

}  // namespace ks
