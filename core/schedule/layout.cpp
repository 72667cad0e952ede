/// The actions that decide how a staged value lies in memory.

#include <algorithm>

#include <fmt/format.h>

#include "ir/affine.h"
#include "ir/build.h"
#include "schedule/apply.h"
#include "schedule/tabulate.h"

namespace ks {
namespace {

Result<> checkStaged(Node value) {
  if (value.is(Op::Stage) && isLocal(value) && value.shape().size() > 0) return {};
  return fail("only an array that is staged or packed has a layout to choose");
}

/// `stage` becomes `parts`. Axis i of that is axis `from[i]` of the old one.
Change relaid(const Survey& survey, Node stage, const StageParts& parts, std::span<const size_t> from) {
  const Node after = parts.make(stage.name(), stage.space());
  Replacements moved;
  for (const Node read : survey.readsOf(stage)) {
    replaceRead(moved, read, [&](Node current) {
      std::vector<Node> sources{after};
      for (const size_t axis : from) sources.push_back(current[1 + axis]);
      // No padding, not even a later action's, may read a skew, which nothing writes. `simplify` drops a
      // needless `min`.
      const Node row = stage.shape()[from.back()];
      if (row != parts.shape.sources().back())
        sources.back() = apply(Op::Min, {sources.back(), (Affine(row) - 1).node(row.graph())});
      return stage.graph().copy(read, sources);
    });
  }
  return {stage, after, substitute(survey.root(), moved)};
}

std::vector<size_t> axesInOrder(Node stage) {
  std::vector<size_t> axes;
  while (axes.size() < stage.shape().size()) axes.push_back(axes.size());
  return axes;
}

Result<Change> skew(const Survey& survey, const Action& action) {
  const Result<Node> stage = survey.value(action.operands[0]);
  if (!stage) return std::unexpected(stage.error());
  KS_TRY(checkStaged(*stage));
  StageParts parts(*stage);
  std::vector<Node> extents(std::from_range, parts.shape.sources());
  extents.back() = (Affine(extents.back()) + action.count).node(stage->graph());
  parts.shape = stage->graph().tuple(extents);
  return relaid(survey, *stage, parts, axesInOrder(*stage));
}

/// The axes that are named go last.
Result<Change> layOut(const Survey& survey, const Action& action) {
  const Result<Node> first = survey.axis(action.operands[0]);
  if (!first) return std::unexpected(first.error());
  const Node stage = survey.nest().closer(*first);
  KS_TRY(checkStaged(stage));
  StageParts parts(stage);
  std::vector<size_t> from = axesInOrder(stage);
  for (const std::string& name : action.operands) {
    const auto axis = std::ranges::find(from, name, [&](size_t i) { return parts.at[i].name(); });
    if (axis == from.end()) {
      return fail(fmt::format("{} is not a whole axis of {}", name, stage.name()),
                  "choose a layout before splitting or merging");
    }
    std::ranges::rotate(axis, axis + 1, from.end());
  }
  const auto permuted = [&](Node tuple) {
    std::vector<Node> items;
    for (const size_t axis : from) items.push_back(tuple[axis]);
    return stage.graph().tuple(items);
  };
  parts.shape = permuted(parts.shape);
  parts.at = permuted(parts.at);
  return relaid(survey, stage, parts, from);
}

}  // namespace

Result<Change> changeLayout(const Survey& survey, const Action& action) {
  return action.verb == Verb::Skew ? skew(survey, action) : layOut(survey, action);
}

}  // namespace ks
