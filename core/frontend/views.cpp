#include "frontend/views.h"

#include <algorithm>
#include <ranges>

#include "ir/build.h"

namespace ks::frontend {
namespace {

/// Every view holds its moves, so a longer way would make a chain of views cost the square of its length.
constexpr size_t kMostMoves = 64;

/// The inverse of slicing: the slice's elements in their places, and zeros between them.
Node spreadOut(Node part, const Slice& slice, const Extents& whole) {
  const Node zero = constantLike(part, 0);
  Extents narrow;
  Extents wide;
  Extents spaced;
  Extents padded;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    narrow.push_back(slice.counts[axis]);
    wide.push_back(slice.counts[axis]);
    if (slice.steps[axis] != 1) {
      narrow.emplace_back(1);
      wide.push_back(slice.steps[axis]);
    }
    spaced.push_back(product({slice.counts[axis], slice.steps[axis]}));
    padded.push_back(larger(whole[axis], slice.starts[axis] + spaced.back()));
  }
  part = reshape(pad(reshape(part, narrow), wide, Extents(wide.size(), 0), zero), spaced);
  part = pad(part, padded, slice.starts, zero);
  return flip(shrink(part, whole, Extents(whole.size(), 0), Extents(whole.size(), 1)), slice.reversed);
}

Axes axesIn(Node tuple) { return {std::from_range, tuple.sources() | std::views::transform(&Node::integer)}; }

Node repeatMove(Node move, Node x) {
  if (move.is(Op::Reshape)) return reshape(x, extentsOf(move));
  if (move.is(Op::Expand)) return broadcastTo(x, extentsOf(move));
  return x.graph().copy(move, joined({x}, move.sources().subspan(1)));
}

/// What `x` must be for the move to give `view`, or none.
Node undoMove(Node move, Node x, Node view) {
  switch (move.op()) {
    case Op::Reshape: return reshape(view, extentsOf(x));
    case Op::Flip: return flip(view, axesIn(move[1]));
    case Op::Bitcast: return bitcast(view, x.dtype().scalar);
    case Op::Permute: {
      Axes inverse(rankOf(x));
      for (const int64_t axis : allAxes(rankOf(x))) inverse[move[1][axis].integer()] = axis;
      return permute(view, inverse);
    }
    case Op::Shrink: {
      const auto sums = [](Node tuple) { return Extents(std::from_range, tuple.sources()); };
      return withSlice(x, {sums(move[2]), extentsOf(move), sums(move[3])}, view);
    }
    default: return {};
  }
}

}  // namespace

Node sliced(Node x, const Slice& slice) {
  return shrink(flip(x, slice.reversed), slice.counts, slice.starts, slice.steps);
}

Node withSlice(Node x, const Slice& slice, Node part) {
  const Extents whole = extentsOf(x);
  const auto spread = [&](Node y) {
    return spreadOut(rankOf(y) == 0 ? broadcastTo(y, slice.counts) : y, slice, whole);
  };
  if (slice.counts == whole) return spread(part);
  return elementwise(Op::Where,
                     {spread(x.graph().boolean(true)), rankOf(part) == 0 ? part : spread(part), x});
}

std::optional<Moves> extended(Moves moves, Node x, Node view) {
  const auto known = std::ssize(moves);
  for (; view != x; view = view[0]) {
    if (moves.size() == kMostMoves || (!isMovement(view.op()) && !view.is(Op::Bitcast))) return std::nullopt;
    moves.insert(moves.begin() + known, view);
  }
  return moves;
}

Node moved(Node x, const Moves& moves) {
  for (const Node move : moves) x = repeatMove(move, x);
  return x;
}

Node writtenBack(Node x, const Moves& moves, Node view) {
  std::vector<Node> before{x};
  for (const Node move : moves) before.push_back(repeatMove(move, before.back()));
  for (size_t i = moves.size(); view && i-- > 0;) view = undoMove(moves[i], before[i], view);
  return view;
}

}  // namespace ks::frontend
