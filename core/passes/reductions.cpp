#include "passes/reductions.h"

#include "ir/build.h"

namespace ks {

std::vector<Node> itemsOf(Node node) {
  if (node.is(Op::Tuple)) return {std::from_range, node.sources()};
  if (!node.dtype().isVoid()) return {node};
  std::vector<Node> picks;
  for (const Node item : node[0].sources()) {
    picks.push_back(node.graph().make(Op::Pick, item.dtype(), {node}, {std::ssize(picks)}));
  }
  return picks;
}

Node resultsLike(Node reduce, Nodes items) {
  return reduce.dtype().isVoid() ? reduce.graph().tuple(items) : items[0];
}

Node reduceAgain(Node reduce, Node inner, Nodes ranges) {
  return reduce.graph().copy(reduce, joined({resultsLike(reduce, itemsOf(inner))}, ranges));
}

bool isWarpReduction(Node reduce) {
  return reduce.is(Op::Reduce) && reduce.loops().size() == 1 &&
         reduce.loops()[0].axisKind() == AxisKind::Warp;
}

}  // namespace ks
