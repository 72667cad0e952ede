/// The run-time sizes of a graph.
#pragma once

#include <vector>

#include "ir/graph.h"

namespace ks {

/// Every `define_var` that has been made, also those that nothing reads.
inline std::vector<Node> sizesIn(const Graph& graph) {
  std::vector<Node> sizes;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is(Op::DefineVar)) sizes.push_back(graph[id]);
  }
  return sizes;
}

}  // namespace ks
