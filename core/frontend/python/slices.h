/// Slices of arrays and of lists, at positions that follow from constants and run-time sizes.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

/// The position that an index stands for. Refuses one that may be out of range.
Affine selectOne(const Value& given, const Affine& length);
Values sliceItems(Values items, const Value& slice);

/// `tensor[index]`
Value indexArray(const Tensor& tensor, const Value& index);
/// `tensor[index] = value`, where the value has the tensor's dtype.
void assignSlice(const Tensor& tensor, const Value& index, Node value);

}  // namespace ks::frontend
