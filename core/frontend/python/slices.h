/// Slices of arrays and of lists, at positions that follow from constants and run-time sizes.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

/// The position that an index stands for. Refuses one that may be out of range.
Affine selectOne(const Value& given, const Affine& length);
Values sliceItems(Values items, const Value& slice);

/// The items of a tuple. A list is one item: an array.
Values indexItemsOf(const Value& index);
/// `value` in the shape of what it is assigned to. NumPy also drops leading axes of length 1.
Node fittedTo(Node value, const Extents& extents);

/// `tensor[index]`
Value indexArray(const Tensor& tensor, const Value& index);
/// `tensor[index] = value`, where the value has the tensor's dtype.
void assignSlice(const Tensor& tensor, const Value& index, Node value);

}  // namespace ks::frontend
