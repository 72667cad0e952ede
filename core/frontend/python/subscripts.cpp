/// Reading and assigning `a[i]`. Inside a `ks.` loop that is one element, and elsewhere any slice.
#include <algorithm>

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "frontend/python/choice.h"
#include "frontend/python/evaluator.h"
#include "frontend/python/lists.h"
#include "frontend/python/operators.h"
#include "frontend/python/slices.h"

namespace ks::frontend {
namespace {

/// How many axes are left when numbers alone index an array. Nothing for any other subscript.
std::optional<ptrdiff_t> axesLeft(const Value& owner, const Value& index) {
  const auto* array = owner.as<Tensor>();
  const Values indices = indexItemsOf(index);
  if (array == nullptr || array->isWeak() || !std::ranges::all_of(indices, isNumber)) return std::nullopt;
  return std::ssize(extentsOf(array->declared())) - std::ssize(indices);
}

/// Whether a list of Python numbers is indexed by one that the kernel computes.
bool isLookUp(const Value& owner, const Value& index) {
  return owner.items() != nullptr && isNumber(index) && !asReal(plain(index)) &&
         std::ranges::all_of(*owner.items(), [](const Value& item) { return asReal(item).has_value(); });
}

[[noreturn]] void refuseSeveral(const Value& owner) {
  refuse(fmt::format("inside a loop, {} takes one integer for each of its axes", kindOf(owner)),
         "go through a row with `ks.loop`");
}

std::string_view ownerName(SyntaxNode subscript) {
  while (subscript.is("subscript") || subscript.is("attribute")) subscript = subscript.field("value");
  return subscript.is("name") ? subscript.text() : "array";
}

}  // namespace

/// `a[i][j]` is taken as `a[i, j]`, which needs no array for the row.
Evaluator::Part Evaluator::evaluatePart(SyntaxNode subscript) {
  const SyntaxNode owner = subscript.field("value");
  if (!owner.is("subscript")) {
    Value whole = evaluate(owner);
    return {std::move(whole), evaluate(subscript.field("index")), subscript};
  }
  descend(subscript);
  const Part row = evaluatePart(owner);
  --depth_;
  if (axesLeft(row.owner, row.index).value_or(0) <= 0) {
    Value whole = readPart(row);
    return {std::move(whole), evaluate(subscript.field("index")), subscript};
  }
  const Value index = evaluate(subscript.field("index"));
  // Beside an array, the first integer would have a say in the order of the axes.
  const auto isSeveral = [](const Value& item) {
    return !isNumber(item) && (item.is<Tensor>() || item.items() != nullptr);
  };
  if (std::ranges::any_of(indexItemsOf(index), isSeveral)) return {readPart(row), index, subscript};
  Values indices = indexItemsOf(row.index);
  indices.append_range(indexItemsOf(index));
  return {row.owner, tupleValue(std::move(indices)), subscript};
}

Value Evaluator::readPart(const Part& part) {
  return at(part.text, [&]() -> Value {
    const Values indices = indexItemsOf(part.index);
    if (recorder_ && isLookUp(part.owner, part.index))
      return Tensor::weak(recorder_->read(Tensor(toArray(*graph_, part.owner)), indices));
    if (!recorder_ || !part.owner.is<Tensor>()) return subscript(*graph_, part.owner, part.index);
    if (axesLeft(part.owner, part.index) == 0)
      return Tensor(recorder_->read(*part.owner.as<Tensor>(), indices));
    const auto varies = [&](const Value& i) {
      return isNumber(i) && !toArray(*graph_, i).openRanges().empty();
    };
    if (std::ranges::any_of(indices, varies)) refuseSeveral(part.owner);
    return subscript(*graph_, part.owner, part.index);
  });
}

void Evaluator::writePart(Part part, const Value& value) {
  at(part.text, [&] {
    if (part.owner.is(Sequence::Kind::List)) {
      part.owner = None();  // It would count as a second name.
      setItem(ownList(part.text.field("value")), part.index, value);
      return None();
    }
    const auto* array = part.owner.as<Tensor>();
    if (array == nullptr || !array->isArray()) {
      refuse(fmt::format("cannot assign to a part of {}", kindOf(part.owner)),
             "only arrays and lists can be changed");
    }
    const Node node = toArray(*graph_, value, array->declared().dtype());
    if (!recorder_) {
      assignSlice(*array, part.index, node);
    } else if (axesLeft(part.owner, part.index) != 0) {
      refuseSeveral(part.owner);
    } else if (rankOf(node) > 0) {
      refuse(fmt::format("cannot assign {} to one element", kindOf(value)));
    } else {
      recorder_->write(*array, indexItemsOf(part.index), node, ownerName(part.text));
    }
    return None();
  });
}

}  // namespace ks::frontend
