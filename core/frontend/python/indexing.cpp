/// Subscripts, attributes and iteration: the ways to get at the parts of a value.
#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/python/operators.h"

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

Affine selectOne(const Value& given, const Affine& length) {
  const Affine index = toSize(given, "an index");
  Affine position = countsFromEnd(index) ? index + length : index;
  if (atMost(0, position) && atMost(position + 1, length)) return position;
  const bool isCertain = position.isConstant() && length.isConstant();
  refuse(fmt::format("the index {} {} out of range for a length of {}", textOf(index),
                     isCertain ? "is" : "may be", textOf(length)),
         isCertain ? "" : "a run-time size can be as small as 1; a slice is cut to fit");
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

Value indexArray(const Tensor& tensor, const Value& index) {
  const Node x = tensor.node();
  Extents starts;
  Extents counts;
  Extents steps;
  Extents result;
  Axes reversed;
  for (const Value& item : spelledOut(index, x)) {
    if (item.is<None>()) {
      result.emplace_back(1);
      continue;
    }
    const Affine length = x.shape()[starts.size()];
    const auto* slice = item.as<Sequence>();
    const Selection selection =
        slice != nullptr ? selectSlice(slice->items(), length) : Selection{selectOne(item, length), 1};
    if (selection.reversed) reversed.push_back(std::ssize(starts));
    if (slice != nullptr) result.push_back(selection.count);
    starts.push_back(selection.start);
    counts.push_back(selection.count);
    steps.emplace_back(selection.step);
  }
  const Node picked = reshape(shrink(flip(x, reversed), counts, starts, steps), result);
  const bool isCopy = result.empty() && !std::ranges::any_of(oneOrMany(index), &Value::is<Ellipsis>);
  return isCopy ? Tensor(picked) : tensor.view(picked);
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

Value indexItems(const Value& value, const Value& index) {
  if (!index.is(Sequence::Kind::Slice)) {
    const Values letters = value.is<std::string>() ? itemsOf(value) : Values();
    const Values& items = value.is<std::string>() ? letters : *value.items();
    return items[selectOne(toInteger(index, "an index"), std::ssize(items)).constant()];
  }
  Values picked = sliceItems(itemsOf(value), index);
  if (const auto* sequence = value.as<Sequence>()) return Sequence(sequence->kind(), std::move(picked));
  std::string text;
  for (const Value& letter : picked) text += *letter.as<std::string>();
  return text;
}

Node runTimeSize(Graph& graph, const std::string& name) {
  const auto isLetter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, isLetter)) {
    refuse("a run-time size must be one name", "write `f32[\"n\", 64]`: a name in quotes, a number without");
  }
  return graph.make(Op::DefineVar, kIndex, {graph.index(1), graph.index(kLargestSize)}, {.name = name});
}

/// `f32["n", 64]`
Type withShape(Graph& graph, Type type, const Value& shape) {
  for (const Value& item : oneOrMany(shape)) {
    const auto* name = item.as<std::string>();
    type.extents.push_back(name != nullptr ? runTimeSize(graph, *name) : toExtent(item, "a length"));
  }
  return type;
}

std::optional<Value> property(const Tensor& tensor, std::string_view name) {
  const Node x = tensor.node();
  if (name == "dtype") return Type{x.dtype()};
  if (name == "ndim") return rankOf(x);
  if (name == "size") return sizeValue(product(extentsOf(x)));
  if (name == "T") {
    Axes order = allAxes(rankOf(x));
    std::ranges::reverse(order);
    return tensor.view(permute(x, order));
  }
  if (name != "shape") return std::nullopt;
  Values shape;
  for (const Affine& extent : extentsOf(x)) shape.push_back(sizeValue(extent));
  return tupleValue(std::move(shape));
}

}  // namespace

Value subscript(Graph& graph, const Value& value, const Value& index) {
  if (const auto* type = value.as<Type>(); type != nullptr && type->extents.empty())
    return withShape(graph, *type, index);
  if (const auto* tensor = value.as<Tensor>(); tensor != nullptr && !tensor->isWeak())
    return indexArray(*tensor, index);
  if (value.items() != nullptr || value.is<std::string>()) return indexItems(value, index);
  refuse(fmt::format("{} cannot be indexed", kindOf(value)));
}

Value attribute(const Value& value, const std::string& name) {
  if (const auto* module = value.as<Imported>()) return libraryValue(module->path + "." + name);
  if (value.is<Type>() && name == "type") return value;
  if (const auto* tensor = value.as<Tensor>()) {
    if (std::optional<Value> found = property(*tensor, name)) return std::move(*found);
    if (library().find("ndarray." + name) != nullptr)
      refuse(fmt::format("`{}` is a method", name), fmt::format("write `.{}()`", name));
    if (isMissing("ndarray." + name)) refuseForNow("`" + name + "`");
    if (library().find("numpy." + name) != nullptr)
      refuse(fmt::format("an array has no `{}`", name), fmt::format("write `np.{}(x)`", name));
  }
  if (value.is(Sequence::Kind::List) && (name == "append" || name == "extend")) {
    refuse(fmt::format("`{}` is not supported", name), "write `items += [item]` instead");
  }
  refuse(fmt::format("{} has no `{}`", kindOf(value), name), suggestion(name, attributeNames(value)));
}

std::vector<std::string> attributeNames(const Value& value) {
  if (const auto* module = value.as<Imported>()) return library().namesIn(module->path);
  if (!value.is<Tensor>()) return {};
  std::vector<std::string> names = library().namesIn("ndarray");
  names.insert(names.end(), {"T", "dtype", "ndim", "shape", "size"});
  return names;
}

Values itemsOf(const Value& value) {
  if (value.items() != nullptr) return *value.items();
  Values items;
  if (const auto* text = value.as<std::string>()) {
    for (const char byte : *text) {
      const bool continues = (byte & 0xC0) == 0x80 && !items.empty();
      if (!continues) items.emplace_back(std::string());
      std::get<std::string>(items.back()) += byte;
    }
    return items;
  }
  const auto* tensor = value.as<Tensor>();
  if (tensor == nullptr || rankOf(tensor->node()) == 0)
    refuse(fmt::format("{} has no items to go through", kindOf(value)));
  const int64_t rows = toInteger(sizeValue(tensor->node().shape()[0]), "the number of rows to go through");
  if (std::cmp_greater(rows, kMostParts)) {
    refuse(fmt::format("cannot go through more than {} rows one by one", kMostParts),
           "work on the whole array, with `axis=`");
  }
  for (int64_t row = 0; row < rows; ++row) items.push_back(indexArray(*tensor, row));
  return items;
}

}  // namespace ks::frontend
