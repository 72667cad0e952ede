/// How values become arrays, shapes and axes, and NumPy 2's rules for the dtype of a result.
#pragma once

#include "frontend/value.h"
#include "ir/narrow.h"

namespace ks::frontend {

/// The smallest dtype that holds both.
DType promote(DType a, DType b);
/// Whether it is a Python number, which leaves the width of a result to the arrays that it meets.
bool isWeak(const Value& value);
/// The dtype that `np.asarray` gives the value.
DType dtypeOf(const Value& value);
/// The dtype in which the operands of an elementwise function meet.
DType commonType(const Values& operands);
/// The same for `np.result_type` and `np.where`.
DType resultType(const Values& operands);
/// The narrowest of NumPy's floats that holds an integer. A float stays.
DType floatFor(DType dtype);
/// Whether NumPy lets a result of one dtype be written in place into an array of another.
bool isSameKind(DType from, DType to);
bool fits(Integer value, DType dtype);
/// The largest finite one.
double largestFloat(DType dtype);

/// The numbers and arrays in nested lists, in row-major order, and the shape of the nesting.
struct Nested {
  explicit Nested(const Value& value);

  Values leaves;
  std::vector<int64_t> shape;
};

/// A number, an array, or nested lists of them. A Python number stays a scalar, and must fit the dtype.
Node toArray(Graph& graph, const Value& value, DType dtype);
Node toArray(Graph& graph, const Value& value);

/// As `oneOrMany`, and a vector of constants gives its elements.
Values toNumbers(const Value& value);
/// A size that is never negative, or a shape of them.
Affine toExtent(const Value& value, std::string_view role);
Extents toExtents(const Value& value);
/// Negative axes count from the end. `None` is every axis, and none may be given twice.
int64_t toAxis(const Value& value, size_t rank);
Axes toAxes(const Value& value, size_t rank);

}  // namespace ks::frontend
