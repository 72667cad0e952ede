#include "workspace/timeline.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "ir/describe.h"
#include "ir/walk.h"
#include "workspace/outline.h"

namespace ks {
namespace {

size_t endOf(const PassRun& pass) { return pass.firstStep + pass.steps; }

/// The pass of that name, else the last: the trace of a lowering that failed lacks the later ones.
const PassRun* nearestPass(const Trace& trace, const std::string& name) {
  if (name.empty() || trace.passes.empty()) return nullptr;
  const auto found = std::ranges::find(trace.passes, name, &PassRun::name);
  return found == trace.passes.end() ? &trace.passes.back() : &*found;
}

/// The nodes of `program` that `other` has neither as they are nor as copies. `changed` is the node that
/// the step replaced or made, which counts even if it is a copy.
std::vector<NodeId> nodesOnlyIn(const Program& program, const Program& other, NodeId changed) {
  std::unordered_set<uint64_t> hashes;
  std::unordered_set<NodeId> lineages;
  for (const Node node : topologicalOrder(other.root)) {
    hashes.insert(node.hash());
    lineages.insert(other.graph->origins().lineage(node.id()));
  }
  std::vector<NodeId> nodes;
  for (const Node node : topologicalOrder(program.root)) {
    const bool copied = lineages.contains(program.graph->origins().lineage(node.id()));
    if (!hashes.contains(node.hash()) && (!copied || node.id() == changed)) nodes.push_back(node.id());
  }
  std::ranges::sort(nodes);
  return nodes;
}

Result<std::shared_ptr<const Lowering>> replay(const Program& start, const LowerOptions& stop) {
  Result<Lowering> lowering = lower(start, stop);
  KS_TRY(lowering);
  return std::make_shared<const Lowering>(std::move(*lowering));
}

}  // namespace

const PassRun* passOfStep(const Trace& trace, size_t step) {
  const auto found = std::ranges::find_if(
      trace.passes, [&](const PassRun& pass) { return pass.firstStep < step && step <= endOf(pass); });
  return found == trace.passes.end() ? nullptr : &*found;
}

Position positionOfStep(const Trace& trace, size_t step) {
  const PassRun* pass = passOfStep(trace, step);
  if (pass == nullptr) return {};
  if (step == endOf(*pass)) return {.pass = pass->name};
  return {.pass = pass->name, .step = step - pass->firstStep};
}

size_t stepAt(const Trace& trace, const Position& position) {
  const PassRun* pass = nearestPass(trace, position.pass);
  if (pass == nullptr) return 0;
  return pass->firstStep + std::min(position.step.value_or(pass->steps), pass->steps);
}

Position positionPassesAway(const Trace& trace, size_t step, int64_t count) {
  for (; count > 0 && step < trace.steps.size(); --count) step = endOf(*passOfStep(trace, step + 1));
  for (; count < 0 && step > 0; ++count) step = passOfStep(trace, step)->firstStep;
  return positionOfStep(trace, step);
}

LowerOptions stopAt(const Trace& trace, const Position& position) {
  const PassRun* pass = nearestPass(trace, position.pass);
  if (pass != nullptr && !position.step) return {.untilPass = pass->name};
  return {.untilStep = stepAt(trace, position)};
}

Result<StepView> viewStep(const Program& start, const LowerOptions& stop, const StepView* nearby) {
  const auto lowering = replay(start, stop);
  KS_TRY(lowering);
  const Program& program = (*lowering)->program;
  const Trace& trace = (*lowering)->trace;
  StepView view{.step = trace.steps.size(),
                .lowering = *lowering,
                .pass = stop.untilPass.value_or(positionOfStep(trace, trace.steps.size()).pass),
                .listing = listUop(program),
                .outline = outlineOf(program.root)};
  if (view.step == 0) return view;

  const auto previous = nearby != nullptr && nearby->step + 1 == view.step
                            ? nearby->lowering
                            : replay(start, {.untilStep = view.step - 1});
  KS_TRY(previous);
  view.previous = *previous;
  view.last = trace.steps.back();
  view.change = describeChange(*view.last, *program.graph);
  view.added = nodesOnlyIn(program, view.previous->program, view.last->after);
  view.removed = nodesOnlyIn(view.previous->program, program, view.last->before);
  return view;
}

std::string describeChange(const Step& step, const Graph& graph) {
  if (!step.detail.empty()) return step.detail;
  constexpr int kDepth = 2;
  const Node before = graph[step.before];
  const Node after = graph[step.after];
  const std::string from = expressionText(before, kDepth);
  const std::string to = expressionText(after, kDepth);
  // A named node stands as its name, which says nothing of what changed inside it.
  if (from == to) return fmt::format("{} {}", info(before.op()).name, from);
  return fmt::format("{} -> {}", from, to);
}

}  // namespace ks
