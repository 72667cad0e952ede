/// Python's operators on values. On numbers, strings and sequences they are computed at once. On arrays
/// they call the NumPy function of the same meaning.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

Value unary(Graph& graph, std::string_view symbol, const Value& operand);
/// Arithmetic and comparisons, `in` and `is` among them.
Value binary(Graph& graph, std::string_view symbol, const Value& left, const Value& right);
/// `target += operand` and its kin, where `symbol` lacks the `=`. An array changes in place.
Value augmented(Graph& graph, std::string_view symbol, const Value& target, const Value& operand);

/// `numpy.NAME(arguments...)`. If all are Python numbers, so is the result.
Value callNumpy(Graph& graph, std::string_view name, const Values& arguments);

/// `value[index]`
Value subscript(Graph& graph, const Value& value, const Value& index);
/// `value.name`, where that is not called.
Value attribute(Graph& graph, const Value& value, const std::string& name);
/// The names that can follow `value.`
std::vector<std::string> attributeNames(const Value& value);
/// What a `for` loop over the value sees.
Values itemsOf(const Value& value);

/// Calling a type: `np.float32(x)`, `int(x)`.
Value construct(Graph& graph, const Type& type, const Value& value);

}  // namespace ks::frontend
