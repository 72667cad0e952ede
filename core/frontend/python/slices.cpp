#include "frontend/python/slices.h"

#include <algorithm>

#include <fmt/format.h>

namespace ks::frontend {
namespace {

/// The elements that an index picks from one axis, after reversing the axis if need be.
struct Selection {
  Affine start;
  Affine count;
  int64_t step = 1;
  bool reversed = false;
};

bool countsFromEnd(const Affine& index) {
  if (atMost(0, index)) return false;
  if (atMost(index, -1)) return true;
  refuse(fmt::format("the index {} is negative for some run-time sizes and not for others", textOf(index)),
         "count from the end with a negative constant, or write `max(index, 0)`");
}

Selection selectSlice(const Values& slice, const Affine& length) {
  const int64_t step = slice[2].is<None>() ? 1 : toInteger(slice[2], "the step of a slice");
  if (step == 0) refuse("the step of a slice cannot be 0");
  const auto limit = [&](const Value& given) {
    const std::optional<Integer> known = asInteger(given);
    const Affine index =
        toSize(known ? Value(std::clamp<Integer>(*known, -kMostElements, kMostElements)) : given, "an index");
    return step < 0 ? -1 - index : index;  // Its place on the reversed axis.
  };
  // A start beyond the end and a stop before the start need no clamping: they leave no elements anyway.
  Affine start = slice[0].is<None>() ? 0 : limit(slice[0]);
  if (countsFromEnd(start)) start = larger(start + length, 0);
  Affine stop = slice[1].is<None>() ? length : limit(slice[1]);
  stop = countsFromEnd(stop) ? stop + length : smaller(stop, length);
  const Affine count = ceilDivide(larger(stop - start, 0), std::abs(step));
  return {count == 0 ? 0 : start, count, atMost(count, 1) ? 1 : std::abs(step), step < 0};
}

Value wholeSlice() { return Sequence(Sequence::Kind::Slice, Values(3)); }

/// An index with an item for each axis, and `None` for each new one.
Values spelledOut(const Value& index, Node x) {
  Values items = index.is(Sequence::Kind::Tuple) ? *index.items() : Values{index};
  for (const Value& item : items) {
    if (plain(item).is<Tensor>() || plain(item).is<bool>() || item.items() != nullptr) {
      refuseForNow("an array or a list as an index", "select with slices, or with `np.where` and a sum");
    }
  }
  const auto dots = std::ranges::count_if(items, &Value::is<Ellipsis>);
  const auto taken =
      static_cast<size_t>(std::ssize(items) - dots - std::ranges::count_if(items, &Value::is<None>));
  if (dots > 1) refuse("an index can have only one `...`");
  if (taken > rankOf(x))
    refuse(fmt::format("{} {} too many for {}", taken, taken == 1 ? "index is" : "indices are", typeOf(x)));
  auto rest = std::ranges::find_if(items, &Value::is<Ellipsis>);
  if (dots == 1) rest = items.erase(rest);
  items.insert(rest, rankOf(x) - taken, wholeSlice());
  return items;
}

/// A selection for each axis of an array.
struct Region {
  Region(Node x, const Value& index) {
    for (const Value& item : spelledOut(index, x)) {
      if (item.is<None>()) {
        shape.emplace_back(1);
        continue;
      }
      const Affine length = x.shape()[starts.size()];
      const auto* slice = item.as<Sequence>();
      const Selection selection =
          slice != nullptr ? selectSlice(slice->items(), length) : Selection{selectOne(item, length), 1};
      if (selection.reversed) reversed.push_back(std::ssize(starts));
      if (slice != nullptr) shape.push_back(selection.count);
      starts.push_back(selection.start);
      counts.push_back(selection.count);
      steps.emplace_back(selection.step);
    }
  }

  Extents starts;
  Extents counts;
  Extents steps;
  Axes reversed;
  Extents shape;  ///< As the user sees it, with the axes that the index drops and adds.
};

/// The inverse of slicing: the region's elements in their places, and zeros between them.
Node spreadOut(Node part, const Region& region, const Extents& whole) {
  const Node zero = constantLike(part, 0);
  Extents narrow;
  Extents wide;
  Extents spaced;
  Extents padded;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    narrow.push_back(region.counts[axis]);
    wide.push_back(region.counts[axis]);
    if (region.steps[axis] != 1) {
      narrow.emplace_back(1);
      wide.push_back(region.steps[axis]);
    }
    spaced.push_back(product({region.counts[axis], region.steps[axis]}));
    padded.push_back(larger(whole[axis], region.starts[axis] + spaced.back()));
  }
  part = reshape(pad(reshape(part, narrow), wide, Extents(wide.size(), 0), zero), spaced);
  part = pad(part, padded, region.starts, zero);
  return flip(shrink(part, whole, Extents(whole.size(), 0), Extents(whole.size(), 1)), region.reversed);
}

}  // namespace

Affine selectOne(const Value& given, const Affine& length) {
  const Affine index = toSize(given, "an index");
  Affine position = countsFromEnd(index) ? index + length : index;
  if (atMost(0, position) && atMost(position + 1, length)) return position;
  const bool isCertain = position.isConstant() && length.isConstant();
  refuse(fmt::format("the index {} {} out of range for a length of {}", textOf(index),
                     isCertain ? "is" : "may be", textOf(length)),
         isCertain ? "" : "a run-time size can be as small as 1; a slice is cut to fit");
}

Values sliceItems(Values items, const Value& slice) {
  const Selection selection = selectSlice(slice.as<Sequence>()->items(), std::ssize(items));
  if (!selection.start.isConstant() || !selection.count.isConstant())
    refuse("only an array can be sliced at a run-time size");
  if (selection.reversed) std::ranges::reverse(items);
  Values picked;
  for (int64_t i = 0; i < selection.count.constant(); ++i)
    picked.push_back(items[selection.start.constant() + i * selection.step]);
  return picked;
}

Value indexArray(const Tensor& tensor, const Value& index) {
  const Node x = tensor.node();
  const Region region(x, index);
  const Node picked =
      reshape(shrink(flip(x, region.reversed), region.counts, region.starts, region.steps), region.shape);
  const bool isCopy = region.shape.empty() && !std::ranges::any_of(oneOrMany(index), &Value::is<Ellipsis>);
  return isCopy ? Tensor(picked) : tensor.view(picked);
}

void assignSlice(const Tensor& tensor, const Value& index, Node value) {
  const Node x = tensor.node();
  const Extents whole = extentsOf(x);
  const auto* mask = index.as<Tensor>();
  if (mask != nullptr && mask->node().dtype().isBool() && extentsOf(mask->node()) == whole &&
      rankOf(value) == 0) {
    tensor.overwrite(elementwise(Op::Where, {mask->node(), value, x}));
    return;
  }
  const Region region(x, index);
  Extents given = extentsOf(value);
  while (given.size() > region.shape.size() && given[0] == 1) given.erase(given.begin());
  const Node part = broadcastTo(reshape(value, given), region.shape);
  if (region.counts == whole) {
    tensor.overwrite(spreadOut(part, region, whole));
    return;
  }
  const Node isInside = spreadOut(broadcastTo(x.graph().boolean(true), region.counts), region, whole);
  tensor.overwrite(
      elementwise(Op::Where, {isInside, rankOf(value) == 0 ? value : spreadOut(part, region, whole), x}));
}

}  // namespace ks::frontend
