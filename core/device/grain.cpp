#include "device/grain.h"

#include <algorithm>
#include <cmath>

#include "eval/arguments.h"
#include "ir/walk.h"

namespace ks {
namespace {

/// About a microsecond, in nodes of a linear order. Taking a chunk from another core costs a tenth of that.
constexpr double kChunkWork = 8000;
/// Starting and ending a launch on several cores costs up to one chunk.
constexpr double kChunksWorthSharing = 2;
/// What lies outside the `thread` range is done again for each chunk, so it must be a small part of one.
constexpr double kChunkPerPrologue = 16;

/// Where only the run knows an extent, this errs towards much work, and so towards sharing.
double mostIterations(Node range, const Sizes& sizes) {
  const auto needsRun = [](Node node) { return opensScope(node.op()) || node.shape() || node.is(Op::Raw); };
  const bool isKnown = !range[0].is(Op::Const) && std::ranges::none_of(topologicalOrder(range[0]), needsRun);
  return static_cast<double>(
      std::max<int64_t>(0, isKnown ? evaluateSize(range[0], sizes) : range[0].bounds().hi));
}

/// The nodes that a call of a kernel computes once, and for each task.
struct Work {
  double prologue = 0;
  double task = 0;
};

Work workOf(const LinearKernel& kernel, const Sizes& sizes) {
  constexpr double kEndless = 1e30;
  Work work;
  std::vector<double> repeats{1};  // For each open loop.
  bool inTask = false;
  for (const Node node : kernel.order) {
    if (node.is(Op::Range)) {
      inTask = inTask || node == kernel.tasks;
      repeats.push_back(
          std::min(kEndless, repeats.back() * (node == kernel.tasks ? 1 : mostIterations(node, sizes))));
    }
    (inTask ? work.task : work.prologue) += repeats.back();
    repeats.resize(repeats.size() - node.loops().size());
    inTask = inTask && !std::ranges::contains(node.loops(), kernel.tasks);
  }
  return work;
}

}  // namespace

int64_t grainOf(const LinearKernel& kernel, const Sizes& sizes, int64_t tasks) {
  if (tasks <= 1 || kernel.tasks.axisKind() != AxisKind::Thread) return 1;
  const Work work = workOf(kernel, sizes);
  const auto count = static_cast<double>(tasks);
  const bool hasRunTimeSizes = !kernel.variables.empty() || !kernel.tasks[0].is(Op::Const);
  if (hasRunTimeSizes && work.task * count < kChunksWorthSharing * kChunkWork) return tasks;
  const double grain = std::ceil(std::max(kChunkWork, kChunkPerPrologue * work.prologue) / work.task);
  return static_cast<int64_t>(std::min(grain, count / 2));
}

}  // namespace ks
