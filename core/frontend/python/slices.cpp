#include "frontend/python/slices.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/python/array_indices.h"
#include "frontend/sizes.h"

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
  if (requireAtMost(0, index)) return false;
  if (requireAtMost(index, -1)) return true;
  refuse(fmt::format("the index {} is negative for some run-time sizes and not for others", textOf(index)),
         "count from the end with a negative constant, or write `max(index, 0)`");
}

void checkIsNotData(const Value& limit) {
  const Value value = known(limit);
  const auto* tensor = value.as<Tensor>();
  if (tensor == nullptr || rankOf(tensor->node()) > 0 || !tensor->node().dtype().isInteger()) return;
  refuse("a limit of a slice must be known at compile time",
         "for 4 elements from a computed start, write `x[start + np.arange(4)]`");
}

Selection selectSlice(const Values& slice, const Affine& length) {
  const int64_t step = slice[2].is<None>() ? 1 : toInteger(slice[2], "the step of a slice");
  if (step == 0) refuse("the step of a slice cannot be 0");
  const auto limit = [&](const Value& given) {
    checkIsNotData(given);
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

/// An index with an item for each axis, and `None` for each new one.
Values spelledOut(const Value& index, Node x) {
  Values items = indexItemsOf(index);
  const auto dots = std::ranges::count_if(items, &Value::is<Ellipsis>);
  const auto taken =
      static_cast<size_t>(std::ssize(items) - dots - std::ranges::count_if(items, &Value::is<None>));
  if (dots > 1) refuse("an index can have only one `...`");
  if (taken > rankOf(x))
    refuse(fmt::format("{} {} too many for {}", taken, taken == 1 ? "index is" : "indices are", typeOf(x)));
  auto rest = std::ranges::find_if(items, &Value::is<Ellipsis>);
  if (dots == 1) rest = items.erase(rest);
  items.insert(rest, rankOf(x) - taken, sliceValue());
  return items;
}

/// A selection for each axis of an array.
struct Region : Slice {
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

  Extents shape;  ///< As the user sees it, with the axes that the index drops and adds.
};

Value pickItems(const Tensor& tensor, const Value& index) {
  if (hasArrays(index)) return gatherItems(tensor, index);
  const Node x = tensor.node();
  const Region region(x, index);
  const Node picked = reshape(sliced(x, region), region.shape);
  const bool isCopy = region.shape.empty() && !std::ranges::any_of(oneOrMany(index), &Value::is<Ellipsis>);
  if (isCopy) return Tensor(picked);
  return tensor.isArray() ? tensor.view(picked) : Tensor::array(picked);
}

}  // namespace

Affine selectOne(const Value& given, const Affine& length) {
  const Affine index = toSize(given, "an index");
  Affine position = countsFromEnd(index) ? index + length : index;
  if (requireAtMost(0, position) && requireAtMost(position + 1, length)) return position;
  const bool isCertain = position.isConstant() && length.isConstant();
  refuse(fmt::format("the index {} {} out of range for a length of {}", textOf(index),
                     isCertain ? "is" : "may be", textOf(length)),
         isCertain ? "" : "it must fit for every value of the run-time sizes; a slice is cut to fit");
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

Values indexItemsOf(const Value& index) {
  return index.is(Sequence::Kind::Tuple) ? *index.items() : Values{index};
}

Value indexArray(const Tensor& tensor, const Value& index) {
  // An array without axes picks what an integer would, but like any array it gives a copy.
  const auto isArrayWithoutAxes = [](const Value& item) {
    const auto* array = item.as<Tensor>();
    return array != nullptr && array->isArray() && rankOf(array->declared()) == 0;
  };
  Value picked = pickItems(tensor, index);
  if (std::ranges::none_of(oneOrMany(index), isArrayWithoutAxes)) return picked;
  return Tensor(picked.as<Tensor>()->node());
}

Node fittedTo(Node value, const Extents& extents) {
  Extents given = extentsOf(value);
  while (given.size() > extents.size() && given[0] == 1) given.erase(given.begin());
  return broadcastTo(reshape(value, given), extents);
}

void assignSlice(const Tensor& tensor, const Value& index, Node value) {
  const Node x = tensor.node();
  if (const std::optional<Masked> masked = splitMask(x, index)) {
    masked->assign(tensor, Masked::checked(value));
  } else if (hasArrays(index)) {
    tensor.overwrite(scatterItems(x, index, value));
  } else {
    const Region region(x, index);
    const bool isOneNumber = rankOf(value) == 0;
    tensor.overwrite(
        withSlice(x, region, isOneNumber ? value : reshape(fittedTo(value, region.shape), region.counts)));
  }
}

}  // namespace ks::frontend
