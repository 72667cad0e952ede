#include "schedule/region.h"

#include <algorithm>

#include "ir/build.h"
#include "schedule/cost.h"
#include "schedule/use.h"

namespace ks {
namespace {

/// An interval that is longer than its axis by more than this is a loose bound, not padding.
constexpr int64_t kMostPadding = 1024;
/// An interval longer than this comes from the bounds of a run-time size.
constexpr int64_t kLongestInterval = int64_t{1} << 24;

/// An index from data never counts: it may read the very tensor whose region is wanted.
Affine stillPart(const Affine& index, Nodes outer) {
  return index.only([&](Node atom) {
    return std::ranges::all_of(atom.openRanges(),
                               [&](Node range) { return std::ranges::contains(outer, range); }) &&
           !comesFromData(atom);
  });
}

/// Each index is a part that stands still plus a part that moves between constants. The interval exists
/// if the part that stands still is the same in all.
std::optional<Interval> narrowInterval(Nodes reads, size_t axis, Nodes outer, Node extent) {
  const Affine still = stillPart(reads[0][1 + axis], outer);
  Bounds moving{INT64_MAX, INT64_MIN};
  for (const Node read : reads) {
    const Affine index = read[1 + axis];
    if (stillPart(index, outer) != still) return std::nullopt;
    const Bounds bounds = (index - still).bounds();
    moving = {std::min(moving.lo, bounds.lo), std::max(moving.hi, bounds.hi)};
  }
  const double length = static_cast<double>(moving.hi) - static_cast<double>(moving.lo) + 1;
  if (length > static_cast<double>(std::min(extent.bounds().hi, kLongestInterval) + kMostPadding))
    return std::nullopt;
  // All of a run-time extent is that extent, not the most that it can be.
  if (still == 0 && moving.lo == 0 && !extent.is(Op::Const) &&
      length >= static_cast<double>(extent.bounds().hi))
    return std::nullopt;
  return Interval{still + moving.lo, extent.graph().index(moving.hi - moving.lo + 1)};
}

/// A running value must be computed from the start of its axis.
bool isScanned(Node tensor, size_t axis) {
  return tensor.is(Op::Stage) && std::ranges::any_of(bodyOf(tensor, Op::Scan), [&](Node scan) {
           return scan[1] == StageParts(tensor).at[axis];
         });
}

}  // namespace

std::vector<Node> readsWithin(Node closer, Node tensor) {
  const auto isInside = [&](Node node) {
    return node == closer || !node.shape() || (node.is(Op::Stage) && isLocal(node));
  };
  std::vector<Node> reads = topologicalOrder(closer, isInside);
  std::erase_if(reads, [&](Node node) { return !node.is(Op::Index) || node[0] != tensor; });
  return reads;
}

std::vector<Interval> inferRegion(Node tensor, Nodes reads, Nodes outer) {
  std::vector<Interval> region;
  for (const Node extent : tensor.shape().sources()) {
    const size_t axis = region.size();
    const Interval whole{0, extent};
    const bool fixed = extent.bounds().hi <= 1 || isScanned(tensor, axis);
    region.push_back(fixed ? whole : narrowInterval(reads, axis, outer, extent).value_or(whole));
  }
  return region;
}

std::vector<std::vector<Node>> groupNeighbours(Nodes reads, Nodes outer) {
  std::vector<std::vector<Node>> groups;
  for (const Node read : reads) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Node>& others) {
      return std::ranges::equal(read.sources().subspan(1), others[0].sources().subspan(1),
                                [&](Node a, Node b) { return stillPart(a, outer) == stillPart(b, outer); });
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(read);
  }
  return groups;
}

double typicalCount(const std::vector<Interval>& region) {
  double count = 1;
  for (const Interval& interval : region) count *= static_cast<double>(typical(interval.extent));
  return count;
}

}  // namespace ks
