/// A step that is only right as a change to several places of the graph at once.
#pragma once

#include "rewrite/rewriter.h"

namespace ks {

struct GraphStep {
  Node before;  ///< The node that it is about.
  Node after;
  Node root;  ///< Of the whole new graph.
  std::string reason;
};

/// Makes the step that `make` returns, unless the rewriter refuses it. Returns whether it was made.
template <typename Make>
bool makeStep(Rewriter& rewriter, const Rule& rule, Make make) {
  if (rewriter.stopped()) return false;
  const NodeId firstNew = rewriter.root().graph().size();
  GraphStep step = make();
  if (!rewriter.record(rule, step.before, step.after, {}, std::move(step.reason))) return false;
  inheritOrigins(step.before, firstNew);
  rewriter.program().root = step.root;
  return true;
}

}  // namespace ks
