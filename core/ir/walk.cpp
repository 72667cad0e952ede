#include "ir/walk.h"

#include <algorithm>

namespace ks {
namespace {

/// Most walks are short, and would spend their time in growing their lists.
constexpr size_t kShortWalk = 64;

template <typename Filter>
std::vector<Node> walk(Node root, const Filter& enter) {
  struct Visit {
    Node node;
    size_t nextSource = 0;
  };
  std::vector<Node> order;
  if (!enter(root)) return order;
  std::vector<bool> seen(root.id() + 1);
  std::vector<Visit> stack;
  order.reserve(kShortWalk);
  stack.reserve(kShortWalk);
  stack.push_back({root});
  while (!stack.empty()) {
    Visit& visit = stack.back();
    if (visit.nextSource == visit.node.size()) {
      order.push_back(visit.node);
      stack.pop_back();
      continue;
    }
    const Node source = visit.node[visit.nextSource++];
    if (seen[source.id()]) continue;
    seen[source.id()] = true;
    if (enter(source)) stack.push_back({source});
  }
  return order;
}

}  // namespace

std::vector<Node> topologicalOrder(Node root) {
  return walk(root, [](Node) { return true; });
}

std::vector<Node> topologicalOrder(Node root, const NodeFilter& enter) { return walk(root, enter); }

Node substitute(Node root, const Replacements& replacements) {
  // A node cannot hold one that was made after it.
  NodeId oldest = root.id() + 1;
  for (const auto& [old, replacement] : replacements) oldest = std::min(oldest, old.id());
  if (oldest > root.id()) return root;

  std::vector<Node> results(root.id() + 1 - oldest);
  for (const auto& [old, replacement] : replacements) {
    if (old.id() <= root.id()) results[old.id() - oldest] = replacement;
  }
  const auto resultOf = [&](Node node) { return node.id() < oldest ? node : results[node.id() - oldest]; };
  std::vector<Node> sources;
  for (const Node node : walk(root, [&](Node candidate) { return !resultOf(candidate); })) {
    sources.clear();
    for (const Node source : node.sources()) sources.push_back(resultOf(source));
    results[node.id() - oldest] = root.graph().copy(node, sources);
  }
  return resultOf(root);
}

}  // namespace ks
