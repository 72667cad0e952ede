#include "frontend/numpy/conversion.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "frontend/constants.h"
#include "ir/floats.h"

namespace ks::frontend {
namespace {

/// bool < integer < float
int category(DType dtype) {
  if (dtype.isBool()) return 0;
  return dtype.isFloat() ? 2 : 1;
}

Node constant(Graph& graph, const Value& number, double real, DType dtype) {
  if (dtype.isFloat()) return graph.real(dtype, real);
  if (dtype.isBool()) return graph.boolean(real != 0);
  // A float is cut towards zero. One beyond every integer dtype, or NaN, fits none.
  const Integer beyond = Integer{1} << 64;
  const Integer integer =
      asInteger(number).value_or(std::abs(real) < 0x1p64 ? static_cast<Integer>(real) : beyond);
  if (!fits(integer, dtype)) {
    refuse(fmt::format("{} does not fit {}", repr(number), dtype.name()), "use a wider dtype, with `astype`");
  }
  return graph.integer(dtype, static_cast<int64_t>(integer));
}

Node join(Graph& graph, const Nested& nested, DType dtype) {
  Extents extents(std::from_range, nested.shape);
  if (nested.leaves.empty()) return broadcastTo(graph.integer(dtype, 0), extents);
  if (std::ranges::all_of(nested.leaves, [](const Value& leaf) { return asReal(plain(leaf)).has_value(); })) {
    std::vector<Node> constants;
    for (const Value& leaf : nested.leaves) constants.push_back(toArray(graph, leaf, dtype));
    if (std::ranges::all_of(constants, [](Node x) { return x.is(Op::Const); }))
      return table(constants, extents);
  }
  const Extents inner = extentsOf(toArray(graph, nested.leaves[0], dtype));
  Extents row{1};
  row.append_range(inner);
  std::vector<Node> parts;
  for (const Value& leaf : nested.leaves) {
    const Node part = toArray(graph, leaf, dtype);
    if (extentsOf(part) != inner) {
      refuse(fmt::format("cannot put the shapes {} and {} in one array", textOf(inner),
                         textOf(extentsOf(part))));
    }
    parts.push_back(part.shape() ? reshape(part, row) : part);
  }
  extents.append_range(inner);
  return reshape(concatenate(parts, 0, row), extents);
}

}  // namespace

DType promote(DType a, DType b) {
  if (category(a) > category(b) || (category(a) == category(b) && a.bytes() > b.bytes())) std::swap(a, b);
  if (a == b || a.isBool()) return b;
  if (b.isFloat() && a.isInteger()) return a.bytes() == 1 ? b : promote(b, a.bytes() == 2 ? kF32 : kF64);
  if (b.isFloat()) return b.isNarrowFloat() ? kF32 : b;
  if (a.isSigned() == b.isSigned()) return b;
  const DType withSign = a.isSigned() ? a : b;
  const DType without = a.isSigned() ? b : a;
  if (withSign.bytes() > without.bytes()) return withSign;
  return parseDType(fmt::format("i{}", 2 * without.bits())).value_or(kF64);
}

bool isWeak(const Value& value) {
  return asReal(value) || value.is<Size>() || (value.is<Tensor>() && value.as<Tensor>()->isWeak());
}

DType dtypeOf(const Value& value) {
  if (const auto* tensor = value.as<Tensor>()) return tensor->node().dtype();
  if (const auto* integer = value.as<Integer>()) return *integer > INT64_MAX ? kU64 : kI64;
  if (value.is<Size>()) return kI64;
  if (value.is<bool>()) return kBool;
  if (value.is<double>()) return kF64;
  if (value.items() == nullptr) refuse(fmt::format("expected an array or a number, not {}", kindOf(value)));
  DType dtype = value.items()->empty() ? kF64 : kBool;
  for (const Value& item : *value.items()) dtype = promote(dtype, dtypeOf(item));
  return dtype;
}

DType commonType(const Values& operands) {
  DType strong = kBool;
  DType weak = kBool;
  for (const Value& operand : operands) {
    DType& dtype = isWeak(operand) ? weak : strong;
    dtype = promote(dtype, operand.is<Integer>() ? kI64 : dtypeOf(operand));
  }
  if (weak.isFloat() && isFromMlDtypes(strong)) return kF32;
  return category(weak) > category(strong) ? weak : strong;
}

DType resultType(const Values& operands) {
  const DType common = commonType(operands);
  const auto has = [&](DType dtype) { return std::ranges::contains(operands, dtype, dtypeOf); };
  // Here a Python float is as strong as an f64 against two of ml_dtypes' floats.
  const bool yields = !has(kF32) && (has({Scalar::BF16}) || has({Scalar::F8E4M3}));
  return common == kF32 && yields && has(kF64) ? kF64 : common;
}

DType floatFor(DType dtype) { return dtype.isFloat() ? dtype : promote(dtype, kF16); }

bool isSameKind(DType from, DType to) {
  return category(from) <= category(to) && !(from.isSigned() && to.isUnsigned());
}

bool fits(Integer value, DType dtype) {
  const Integer count = Integer{1} << dtype.bits();
  return dtype.isUnsigned() ? value >= 0 && value < count : value >= -count / 2 && value < count / 2;
}

double largestFloat(DType dtype) {
  const double highest = highestFloat(dtype.scalar);
  return std::isinf(highest) ? decodeFloat(dtype.scalar, encodeFloat(dtype.scalar, highest) - 1) : highest;
}

Nested::Nested(const Value& value) : leaves{value} {
  const auto isList = [](const Value& item) { return item.items() != nullptr; };
  while (std::ranges::any_of(leaves, isList)) {
    const size_t length = oneOrMany(leaves[0]).size();
    Values below;
    for (const Value& row : leaves) {
      if (!isList(row) || row.items()->size() != length) refuse("the nested lists have different lengths");
      below.append_range(*row.items());
    }
    shape.push_back(static_cast<int64_t>(length));
    leaves = std::move(below);
  }
}

Node toArray(Graph& graph, const Value& value, DType dtype) {
  if (const auto* tensor = value.as<Tensor>()) return convert(tensor->node(), dtype);
  if (const auto* size = value.as<Size>()) return convert(size->sum.node(graph), dtype);
  if (value.items() != nullptr) return join(graph, Nested(value), dtype);
  return constant(graph, value, toReal(value, "an element"), dtype);
}

Node toArray(Graph& graph, const Value& value) { return toArray(graph, value, dtypeOf(value)); }

Values toNumbers(const Value& value) {
  const auto* tensor = value.as<Tensor>();
  const std::optional<Array> known =
      tensor != nullptr && rankOf(tensor->node()) == 1 ? constantElements(tensor->node()) : std::nullopt;
  if (!known || known->size() > kMostItems) return oneOrMany(value);
  Values numbers;
  for (int64_t i = 0; i < known->size(); ++i)
    numbers.push_back(plain(Tensor(constantAt(tensor->node().graph(), *known, i))));
  return numbers;
}

Affine toExtent(const Value& value, std::string_view role) {
  Affine extent = toSize(value, role);
  if (atMost(0, extent)) return extent;
  if (extent.isConstant()) refuse(fmt::format("{} cannot be negative, and this is {}", role, textOf(extent)));
  refuse(fmt::format("{} cannot be negative, and {} may be", role, textOf(extent)),
         fmt::format("write `max({}, 0)`", textOf(extent)));
}

Extents toExtents(const Value& value) {
  Extents extents;
  for (const Value& item : toNumbers(value)) extents.push_back(toExtent(item, "a length"));
  return extents;
}

int64_t toAxis(const Value& value, size_t rank) {
  const int64_t axis = toInteger(value, "an axis");
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    refuse(
        fmt::format("there is no axis {} in an array with {} {}", axis, rank, rank == 1 ? "axis" : "axes"));
  }
  return axis < 0 ? axis + count : axis;
}

Axes toAxes(const Value& value, size_t rank) {
  if (value.is<None>()) return allAxes(rank);
  Axes axes;
  for (const Value& item : toNumbers(value)) {
    const int64_t axis = toAxis(item, rank);
    if (std::ranges::contains(axes, axis)) refuse(fmt::format("axis {} is given twice", axis));
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace ks::frontend
