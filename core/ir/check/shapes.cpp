#include "ir/check/shapes.h"

#include <algorithm>

#include <fmt/format.h>

#include "ir/affine.h"
#include "ir/describe.h"

namespace ks {
namespace {

/// With this many elements of 8 bytes, a size in bytes is still far from overflowing.
constexpr double kMostElements = 0x1p56;

bool provesBelow(const Affine& a, const Affine& b) { return provesAtMost(a + 1, b); }
bool provesDifferent(const Affine& a, const Affine& b) { return provesBelow(a, b) || provesBelow(b, a); }

std::unexpected<Diagnostic> misfit(std::string_view verb, Node from, Node to, std::string_view cause) {
  return fail(fmt::format("cannot {} {} to {}: {}", verb, expressionText(from), expressionText(to), cause));
}

Result<> checkPerAxis(Node tuple, std::string_view role, size_t rank) {
  KS_TRY(checkIndices(tuple, role));
  if (tuple.size() == rank) return {};
  return fail(fmt::format("{} must have {} items, not {}", role, rank, tuple.size()));
}

Result<> checkAxis(Node axis, size_t rank) {
  if (axis.dtype() == kIndex && axis.is(Op::Const) && static_cast<uint64_t>(axis.integer()) < rank) return {};
  return fail(fmt::format("{} is not an axis of a tensor with {} axes", expressionText(axis), rank),
              "an axis is a constant of dtype index, counted from 0");
}

Result<> checkAxes(Node axes, size_t rank) {
  KS_TRY(checkIndices(axes, "the axes"));
  for (const Node axis : axes.sources()) KS_TRY(checkAxis(axis, rank));
  return {};
}

Result<> checkDistinctAxes(Node axes, size_t rank) {
  KS_TRY(checkAxes(axes, rank));
  std::vector<bool> seen(rank);
  for (const Node axis : axes.sources()) {
    if (seen[axis.integer()]) return fail(fmt::format("axis {} is given twice", axis.integer()));
    seen[axis.integer()] = true;
  }
  return {};
}

/// A number of elements as factor * sizes[0] * sizes[1] * ..., so that equal sizes can cancel.
struct Product {
  explicit Product(Node shape) {
    for (const Node extent : shape.sources()) {
      const Affine sum = extent;
      if (sum.isConstant()) {
        factor *= static_cast<long double>(sum.constant());
      } else if (sum.constant() == 0 && sum.terms().size() == 1 && sum.terms()[0].factor > 0) {
        factor *= static_cast<long double>(sum.terms()[0].factor);
        sizes.emplace_back(sum.terms()[0].atom);
      } else {
        sizes.push_back(sum);
      }
    }
  }

  [[nodiscard]] long double limit(int64_t Bounds::* end) const {
    long double product = factor;
    for (const Affine& size : sizes)
      product *= static_cast<long double>(std::max<int64_t>(size.bounds().*end, 0));
    return product;
  }

  long double factor = 1;
  std::vector<Affine> sizes;
};

Result<> checkReshape(Node from, Node to) {
  Product before(from);
  Product after(to);
  std::erase_if(before.sizes, [&](const Affine& size) {
    const auto twin = std::ranges::find(after.sizes, size);
    if (twin == after.sizes.end()) return false;
    after.sizes.erase(twin);
    return true;
  });
  if (before.limit(&Bounds::hi) < after.limit(&Bounds::lo) ||
      after.limit(&Bounds::hi) < before.limit(&Bounds::lo)) {
    return misfit("reshape", from, to, "the numbers of elements differ");
  }
  return {};
}

Result<> checkExpand(Node from, Node to) {
  KS_TRY(checkPerAxis(to, "the shape", from.size()));
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (provesDifferent(from[axis], 1) && provesDifferent(from[axis], to[axis])) {
      return misfit("expand", from, to, fmt::format("axis {} does not have length 1", axis));
    }
  }
  return {};
}

Result<> checkPad(Node from, Node to, Node before) {
  KS_TRY(checkPerAxis(to, "the shape", from.size()));
  KS_TRY(checkPerAxis(before, "the offsets", from.size()));
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (provesBelow(before[axis], 0) || provesBelow(to[axis], Affine(before[axis]) + Affine(from[axis]))) {
      return misfit("pad", from, to,
                    fmt::format("axis {} does not fit at offset {}", axis, expressionText(before[axis])));
    }
  }
  return {};
}

Result<> checkShrink(Node from, Node to, Node starts, Node steps) {
  KS_TRY(checkPerAxis(to, "the shape", from.size()));
  KS_TRY(checkPerAxis(starts, "the starts", from.size()));
  KS_TRY(checkPerAxis(steps, "the steps", from.size()));
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (!provesBelow(0, to[axis])) continue;  // An empty slice may start anywhere.
    const auto outside = [&](const Affine& i) { return provesBelow(i, 0) || provesAtMost(from[axis], i); };
    const Affine first = starts[axis];
    const Affine last = first + (Affine(to[axis]) - 1) * steps[axis].asInteger().value_or(0);
    if (outside(first) || outside(last)) {
      return misfit("shrink", from, to, fmt::format("the slice reaches outside axis {}", axis));
    }
  }
  return {};
}

Result<> checkWindow(Node from, Node to, Node axes) {
  KS_TRY(checkAxes(axes, from.size()));
  KS_TRY(checkPerAxis(to, "the shape", from.size() + axes.size()));
  std::vector<Affine> reach(to.sources().begin(), to.sources().end());
  for (size_t i = 0; i < axes.size(); ++i) {
    Affine& along = reach[axes[i].integer()];
    along = along + Affine(to[from.size() + i]) - 1;
  }
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (provesBelow(from[axis], reach[axis])) {
      return misfit("window", from, to, fmt::format("the windows reach outside axis {}", axis));
    }
  }
  return {};
}

}  // namespace

Result<> checkIndices(Node tuple, std::string_view role) {
  if (tuple.is(Op::Tuple) &&
      std::ranges::all_of(tuple.sources(), [](Node item) { return item.dtype() == kIndex; })) {
    return {};
  }
  return fail(fmt::format("{} must be a tuple of dtype index, not {}", role, describe(tuple)));
}

Result<> checkShape(Node shape) {
  KS_TRY(checkIndices(shape, "a shape"));
  double elements = 1;
  for (const Node extent : shape.sources()) {
    if (extent.bounds().hi < 0) return fail(fmt::format("{} has a negative extent", expressionText(shape)));
    elements *= std::max(1.0, static_cast<double>(extent.bounds().lo));
  }
  if (elements > kMostElements) return fail(fmt::format("{} has too many elements", expressionText(shape)));
  return {};
}

bool provesSameShape(Node a, Node b) {
  return a == b ||
         std::ranges::equal(a.sources(), b.sources(), [](Node x, Node y) { return Affine(x) == Affine(y); });
}

Result<> checkAgainstShape(Op op, Node shape, Nodes sources) {
  const size_t rank = shape.size();
  switch (op) {
    case Op::Permute: KS_TRY(checkPerAxis(sources[0], "the axes", rank)); [[fallthrough]];
    case Op::Flip: return checkDistinctAxes(sources[0], rank);
    case Op::ScanAxis: return checkAxis(sources[0], rank);
    case Op::ReduceAxis:
      KS_TRY(checkDistinctAxes(sources[0], rank));
      if (std::ranges::is_sorted(sources[0].sources(), {}, &Node::integer)) return {};
      return fail("the axes must be in rising order");
    default: break;
  }
  KS_TRY(checkShape(sources[0]));
  switch (op) {
    case Op::Reshape: return checkReshape(shape, sources[0]);
    case Op::Expand: return checkExpand(shape, sources[0]);
    case Op::Pad: return checkPad(shape, sources[0], sources[1]);
    case Op::Shrink: return checkShrink(shape, sources[0], sources[1], sources[2]);
    default: return checkWindow(shape, sources[0], sources[1]);
  }
}

}  // namespace ks
