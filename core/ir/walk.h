/// Walks over a graph. None recurses, so a graph may be as deep as memory allows.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace ks {

/// A value for each node of a graph, found by id. It grows with the graph.
template <typename T>
class NodeMap {
 public:
  T& operator[](Node node) {
    if (node.id() >= values_.size()) values_.resize(node.graph().size() + node.graph().size() / 2);
    return values_[node.id()];
  }
  [[nodiscard]] T get(Node node) const { return node.id() < values_.size() ? values_[node.id()] : T{}; }

 private:
  std::vector<T> values_;
};

using NodeFilter = std::function<bool(Node)>;

/// `root` and everything beneath it, each node after its sources, the first source first.
std::vector<Node> topologicalOrder(Node root);
/// The same, without the nodes that fail `enter` and what only they lead to.
std::vector<Node> topologicalOrder(Node root, const NodeFilter& enter);

using Replacements = std::unordered_map<Node, Node>;

/// `root` with some nodes replaced, all at once. The replacements are taken as they are.
Node substitute(Node root, const Replacements& replacements);

}  // namespace ks
