/// The action `factor`, which cuts a chain of dependent steps into parts that can run apart.

#include <algorithm>

#include <fmt/format.h>

#include "ir/affine.h"
#include "ir/bind.h"
#include "ir/build.h"
#include "schedule/access.h"
#include "schedule/apply.h"
#include "schedule/tabulate.h"

namespace ks {
namespace {

std::string_view ownerOf(Node range) { return range.name().substr(0, range.name().rfind('.')); }

/// reduce(x, r, s) is reduce(partial[r], r), where partial[r] = reduce(x, s).
Result<Change> factorReduction(const Survey& survey, Node range) {
  const Node reduce = survey.nest().closer(range);
  if (reduce.dtype().isVoid() || reduce.loops().size() < 2) {
    return fail(fmt::format("{} is the only axis of its reduction", range.name()),
                "give a COUNT of terms for each partial result");
  }
  for (const Node read : bodyOf(reduce, Op::Index)) {
    if (read[0].is(Op::Stage) && isLocal(read[0])) {
      return fail(fmt::format("the reduction reads {}, which is staged already", read[0].name()),
                  "factor first, then stage");
    }
  }
  Graph& graph = reduce.graph();
  std::vector<Node> others(std::from_range, reduce.sources());
  std::erase(others, range);
  std::vector<Node> axes = survey.inNestOrder({std::from_range, reduce.openRanges()});
  axes.insert(axes.begin(), range);
  NewNames names(survey);
  const std::string name = names.take(fmt::format("{}_partial", ownerOf(range)));
  const Node partial = tabulate(names, name, graph.copy(reduce, others), axes, Space::Undecided);
  const Node total = graph.copy(reduce, std::array{indexInto(partial, axes), range});
  return Change{reduce, total, substitute(survey.root(), {{reduce, total}}), name};
}

Result<Change> factorInPieces(const Survey& survey, Node range, int64_t count) {
  const auto split = changeLoops(survey, {Verb::Split, {std::string(range.name())}, count});
  if (!split) return split;
  const Survey next(split->root);
  auto change = factorReduction(next, *next.axis(range.name()));
  if (change) change->before = split->before;
  return change;
}

/// Each piece runs on from the running total of the pieces before it.
Result<Change> factorScan(const Survey& survey, Node range, int64_t count) {
  const Node stage = survey.nest().closer(range);
  const Node scan = stage[0];
  if (!canFactorScan(stage) || scan[1] != range) {
    return fail(
        fmt::format("{} is neither reduced, nor the untouched axis of a running value", range.name()));
  }
  if (count < 2) return fail("a running value needs a COUNT of 2 or more elements for each piece");
  Graph& graph = stage.graph();
  NewNames names(survey);
  const Node identity = identityOf(graph, scan.combiner(), scan.dtype());
  const Node piece = graph.range(range.name(), ceilDivide(range[0], count).node(graph));
  const auto positionOf = [&](Node inner) { return (Affine(piece) * count + inner).node(graph); };
  const auto isInside = [&](Node inner) { return apply(Op::Lt, {positionOf(inner), range[0]}); };
  const bool ragged = remainder(range[0], count) != 0;
  StageParts parts(stage);
  std::erase(parts.loops, range);
  parts.loops.push_back(piece);

  const std::string name = names.take(fmt::format("{}_partial", stage.name()));
  const Node term = graph.range(names.take(axisName(name, kReducedAxes, 0)), graph.index(count));
  const Node element = bindRanges(scan[0], {{range, positionOf(term)}});
  const Node total =
      graph.make(Op::Reduce, scan.dtype(),
                 {ragged ? where(isInside(term), element, identity) : element, term}, scan.arg());
  const Node partial = tabulate(names, name, total, parts.loops, Space::Undecided);
  const Node running = graph.copy(scan, std::array{indexInto(partial, parts.loops), piece});
  const Node carry = tabulate(names, names.take(fmt::format("{}_carry", stage.name())), running, parts.loops,
                              Space::Undecided);

  std::vector<Node> previous = parts.loops;
  previous.back() = (Affine(piece) - 1).node(graph);
  const Node before = where(apply(Op::Lt, {graph.index(0), piece}), indexInto(carry, previous), identity);
  const Node inner =
      parts.loops.emplace_back(graph.range(names.take(fmt::format("{}i", range.name())), graph.index(count)));
  const Replacements position{{range, positionOf(inner)}};
  parts.value =
      apply(scan.combiner(), {before, graph.copy(scan, std::array{bindRanges(scan[0], position), inner})});
  parts.at = bindRanges(parts.at, position);
  if (ragged) parts.gate = isInside(inner);
  const Node result = parts.make(stage.name(), stage.space());
  return Change{stage, result, substitute(survey.root(), {{stage, result}}), name};
}

}  // namespace

Result<Change> factorAxis(const Survey& survey, const Action& action) {
  const auto range = survey.axis(action.operands[0]);
  if (!range) return std::unexpected(range.error());
  if (survey.nest().closer(*range).is(Op::Stage)) return factorScan(survey, *range, action.count);
  return action.count > 0 ? factorInPieces(survey, *range, action.count) : factorReduction(survey, *range);
}

}  // namespace ks
