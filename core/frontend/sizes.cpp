#include "frontend/sizes.h"

#include <algorithm>

#include "frontend/refusal.h"
#include "ir/sizes.h"

namespace ks::frontend {
/// The graph keeps the note of it: the same `define_var` with a higher limit.
bool requireAtMost(const Affine& a, const Affine& b) {
  if (atMost(a, b)) return true;
  const Affine room = b - a;
  if (room.terms().size() != 1 || room.terms()[0].factor < 0) return false;
  const Node atom = room.terms()[0].atom;
  const int64_t least = ceilDivide(-room.constant(), room.terms()[0].factor).constant();
  if (least > std::min(atom.bounds().hi, kLargestSize)) return false;
  if (atom.is(Op::Max)) return requireAtMost(least, atom[0]);
  if (atom.is(Op::IDiv) && atom[1].bounds().within({1, kLargestSize}) && atom[1].is(Op::Const))
    return requireAtMost(least * atom[1].integer(), atom[0]);
  if (!atom.is(Op::DefineVar)) return false;
  withLowest(atom, least);
  return true;
}

Replacements requiredSizes(const Graph& graph) {
  const std::vector<Node> sizes = sizesIn(graph);
  std::map<std::string_view, Node> strictest;
  for (const Node size : sizes) {
    Node& found = strictest.try_emplace(size.name(), size).first->second;
    if (size.bounds().lo > found.bounds().lo) found = size;
  }
  Replacements required;
  for (const Node size : sizes) {
    if (size != strictest.at(size.name())) required.emplace(size, strictest.at(size.name()));
  }
  return required;
}

bool raiseForSlices(Graph& graph, Sizes& lowest) {
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node cut = graph[id];
    if ((cut.is(Op::Max) || cut.is(Op::Min)) && cut.dtype() == kIndex && !cut.shape())
      requireAtMost(cut[1], cut[0]);
  }
  Node least;
  for (const Node size : sizesIn(graph)) {
    const auto present = lowest.find(size.name());
    const bool raises = size.bounds().lo > (present == lowest.end() ? 1 : present->second);
    if (raises && (!least || size.bounds().lo < least.bounds().lo)) least = size;
  }
  if (least) lowest[std::string(least.name())] = least.bounds().lo;
  return static_cast<bool>(least);
}

Node withLowest(Node size, int64_t lowest) {
  return size.graph().make(Op::DefineVar, kIndex, {size.graph().index(lowest), size[1]}, size.arg());
}

}  // namespace ks::frontend
