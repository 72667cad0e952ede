/// How a graph's loops nest. Nothing stores this: a node is computed in the innermost loop it depends on.
#pragma once

#include <vector>

#include "ir/program.h"
#include "ir/walk.h"

namespace ks {

class LoopNest {
 public:
  /// `nodes` is a topological order of a graph whose ranges are all closed.
  explicit LoopNest(Nodes nodes);

  /// The innermost real loop that `node` depends on, or none. Lanes are not real loops.
  [[nodiscard]] Node loopOf(Node node) const;
  /// The real loop just outside `range`, or none.
  [[nodiscard]] Node parent(Node range) const { return loops_.get(range).parent; }
  /// The stage, reduce or end that closes `range`.
  [[nodiscard]] Node closer(Node range) const { return loops_.get(range).closer; }
  /// `range` and the real loops around it, outermost first.
  [[nodiscard]] std::vector<Node> path(Node range) const;

 private:
  struct Loop {
    Node parent;
    Node closer;
    int depth = 0;
  };
  NodeMap<Loop> loops_;
};

/// The kernels beneath `root` as lists of instructions, in launch order. Only a warp may still reduce.
std::vector<LinearKernel> linearOrder(Node root);

}  // namespace ks
