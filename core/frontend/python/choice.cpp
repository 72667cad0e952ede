#include "frontend/python/choice.h"

#include "frontend/numpy/conversion.h"

namespace ks::frontend {
namespace {

bool isSame(const Value& a, const Value& b) {
  if (a.index() != b.index()) return false;
  if (const auto* tensor = a.as<Tensor>()) return tensor->isSame(*b.as<Tensor>());
  if (const auto* size = a.as<Size>()) return size->sum == b.as<Size>()->sum;
  if (const auto* sequence = a.as<Sequence>()) return &sequence->items() == &b.as<Sequence>()->items();
  if (const auto* function = a.as<const Function*>()) return *function == *b.as<const Function*>();
  return !a.is<LoopAxis>() && repr(a) == repr(b);
}

Value chooseNumber(Node condition, const Value& a, const Value& b) {
  const DType dtype = commonType({a, b});
  const Node first = toArray(condition.graph(), a, dtype);
  const Node second = toArray(condition.graph(), b, dtype);
  // This is how `and` and `or` arrive, and as such a gate can be taken apart again.
  Node node;
  if (second == condition) node = elementwise(Op::And, {condition, first});
  if (first == condition) node = elementwise(Op::Or, {condition, second});
  if (!node) node = elementwise(Op::Where, {condition, first, second});
  return isWeak(a) && isWeak(b) ? Tensor::weak(node) : Tensor(node);
}

}  // namespace

bool isNumber(const Value& value) {
  const auto* tensor = value.as<Tensor>();
  return tensor != nullptr ? rankOf(tensor->declared()) == 0 && !tensor->memory() : isWeak(value);
}

std::optional<Value> chooseBetween(Node condition, const Value& a, const Value& b) {
  if (isSame(a, b)) return a;
  if (isNumber(a) && isNumber(b)) return chooseNumber(condition, a, b);
  if (a.items() == nullptr || kindOf(a) != kindOf(b) || a.items()->size() != b.items()->size())
    return std::nullopt;
  Values items;
  for (size_t i = 0; i < a.items()->size(); ++i) {
    std::optional<Value> item = chooseBetween(condition, (*a.items())[i], (*b.items())[i]);
    if (!item) return std::nullopt;
    items.push_back(std::move(*item));
  }
  return Sequence(a.as<Sequence>()->kind(), std::move(items));
}

}  // namespace ks::frontend
