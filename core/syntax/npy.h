/// Arrays in NumPy's `.npy` format.
#pragma once

#include <string>

#include "ir/array.h"
#include "ir/diagnostic.h"

namespace ks {

/// Takes versions 1 to 3, either byte order, and C or Fortran order. Raw bytes come as `bf16` or `f8e4m3`.
Result<Array> parseNpy(const SourceFile& file);

/// Writes what `np.save` would. An array of `index` is saved as `i64`, and one of bf16 or fp8 as `f32`.
Result<> writeNpy(const std::string& path, const Array& array);

/// NumPy has no bf16 and no fp8, so a file holds them as `f32`, or their bits as raw bytes or integers.
/// Turns such an array into one of the `wanted` dtype, and leaves any other as it is.
void restoreDType(Array& array, DType wanted);

}  // namespace ks
