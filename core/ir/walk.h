/// Walks over a graph. None recurses, so a graph may be as deep as memory allows.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace ks {

/// A value for each node of a graph, found by id. It takes room only near the nodes that it is given, so
/// a map for each of many kernels does not cost the whole graph each time.
template <typename T>
class NodeMap {
 public:
  T& operator[](Node node) {
    if (node.id() / kPage >= pages_.size()) pages_.resize(node.graph().size() / kPage + 1);
    std::vector<T>& page = pages_[node.id() / kPage];
    if (page.empty()) page.resize(kPage);
    return page[node.id() % kPage];
  }
  [[nodiscard]] T get(Node node) const {
    const size_t page = node.id() / kPage;
    return page < pages_.size() && !pages_[page].empty() ? pages_[page][node.id() % kPage] : T{};
  }

 private:
  static constexpr size_t kPage = 256;
  std::vector<std::vector<T>> pages_;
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
