#include "tests/fuzz/programs/views.h"

#include <algorithm>

#include "eval/arguments.h"
#include "ir/affine.h"

namespace ks::fuzz {
namespace {

using Extents = std::vector<Affine>;

Node tupleOf(Graph& graph, const Extents& extents) {
  std::vector<Node> items;
  for (const Affine& extent : extents) items.push_back(extent.node(graph));
  return graph.tuple(items);
}

/// Each public function may be called once.
class Viewer {
 public:
  Viewer(Dice& dice, Node x, const Sizes& sizes)
      : dice_(dice),
        graph_(x.graph()),
        x_(x),
        extents_(x.shape().sources().begin(), x.shape().sources().end()),
        lengths_(evaluateShape(x.shape(), sizes)),
        rank_(std::ssize(lengths_)) {}

  Node permute() { return view(Op::Permute, {graph_.indexTuple(dice_.permutation(rank_))}); }
  Node flip() { return view(Op::Flip, {graph_.indexTuple(dice_.subset(rank_))}); }

  Node reshape() {
    for (int64_t changes = dice_.between(1, 3); changes > 0; --changes) {
      const auto rank = std::ssize(extents_);
      if (rank > 1 && dice_.oneIn(2)) {
        mergeAxes(dice_.below(rank - 1));
      } else if (rank > 0 && !dice_.oneIn(4)) {
        splitAxis(dice_.below(rank));
      } else {
        extents_.insert(extents_.begin() + dice_.between(0, rank), 1);
      }
    }
    if (extents_.size() > 1 && dice_.oneIn(4)) std::swap(extents_.front(), extents_.back());
    return view(Op::Reshape, {shape()});
  }

  Node expand() {
    const int64_t axis = dice_.between(0, rank_);
    const bool borrows = rank_ > 0 && dice_.oneIn(2);
    const Affine extent = borrows ? dice_.pick(extents_) : Affine(dice_.pick({1, 2, 3, 4, 8}));
    extents_.insert(extents_.begin() + axis, extent);
    return broadcastAlong(x_, shape(), {axis});
  }

  Node pad(Node fill) {
    Extents before(rank_);
    for (const int64_t axis : dice_.subset(rank_)) {
      before[axis] = dice_.oneIn(8) ? extents_[axis] : Affine(dice_.pick({0, 1, 1, 2, 4}));
      extents_[axis] = extents_[axis] + before[axis] + dice_.pick({0, 1, 1, 2, 5});
    }
    return view(Op::Pad, {shape(), tupleOf(graph_, before), fill});
  }

  Node slice() {
    Extents starts(rank_);
    Extents steps(rank_, 1);
    for (const int64_t axis : dice_.subset(rank_)) {
      const int64_t length = lengths_[axis];
      if (length == 0) continue;
      const int64_t skipped = dice_.below(dice_.oneIn(2) ? length : std::min<int64_t>(length, 3));
      const int64_t step = dice_.pick({1, 1, 1, 2, 3, -1, -2});
      starts[axis] = step > 0 ? Affine(skipped) : extents_[axis] - 1 - skipped;
      steps[axis] = step;
      const int64_t most = (length - skipped + std::abs(step) - 1) / std::abs(step);
      extents_[axis] = dice_.oneIn(2) ? ceilDivide(extents_[axis] - skipped, std::abs(step))
                                      : Affine(dice_.between(dice_.oneIn(8) ? 0 : 1, most));
    }
    return view(Op::Shrink, {shape(), tupleOf(graph_, starts), tupleOf(graph_, steps)});
  }

  Node window() {
    const std::vector<int64_t> axes = dice_.subset(rank_);
    for (const int64_t axis : axes) {
      if (lengths_[axis] == 0) return {};
      const int64_t width = dice_.between(1, std::min<int64_t>(lengths_[axis], 5));
      extents_[axis] = extents_[axis] - (width - 1);
      extents_.emplace_back(width);
    }
    return view(Op::Window, {shape(), graph_.indexTuple(axes)});
  }

 private:
  void mergeAxes(int64_t axis) {
    extents_[axis] = extents_[axis] * extents_[axis + 1];
    extents_.erase(extents_.begin() + axis + 1);
  }

  void splitAxis(int64_t axis) {
    const int64_t factor = dice_.pick({2, 2, 3, 4, 5, 8, 32});
    if (remainder(extents_[axis], factor) != 0) return;
    extents_[axis] = floorDivide(extents_[axis], factor);
    extents_.insert(extents_.begin() + axis + dice_.below(2), factor);
  }

  Node shape() { return tupleOf(graph_, extents_); }

  Node view(Op op, std::vector<Node> sources) {
    sources.insert(sources.begin(), x_);
    return graph_.make(op, x_.dtype(), sources);
  }

  Dice& dice_;
  Graph& graph_;
  Node x_;
  Extents extents_;
  Shape lengths_;
  int64_t rank_;
};

}  // namespace

Node randomView(Dice& dice, Node x, Node fill, const Sizes& sizes) {
  Viewer viewer(dice, x, sizes);
  using enum Op;
  switch (dice.pick({Reshape, Reshape, Permute, Permute, Expand, Pad, Pad, Shrink, Shrink, Flip, Window})) {
    case Reshape: return viewer.reshape();
    case Permute: return viewer.permute();
    case Expand: return viewer.expand();
    case Pad: return viewer.pad(fill);
    case Shrink: return viewer.slice();
    case Flip: return viewer.flip();
    default: return viewer.window();
  }
}

Node broadcastAlong(Node x, Node shape, const std::vector<int64_t>& axes) {
  Graph& graph = x.graph();
  std::vector<Node> extents(std::from_range, x.shape().sources());
  for (const int64_t axis : axes) extents.insert(extents.begin() + axis, graph.index(1));
  const Node reshaped = graph.make(Op::Reshape, x.dtype(), {x, graph.tuple(extents)});
  return graph.make(Op::Expand, x.dtype(), {reshaped, shape});
}

}  // namespace ks::fuzz
