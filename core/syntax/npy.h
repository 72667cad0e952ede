/// Arrays in NumPy's `.npy` format.
#pragma once

#include <string>

#include "ir/array.h"
#include "ir/diagnostic.h"

namespace ks {

/// Takes versions 1 to 3, either byte order, and C or Fortran order.
Result<Array> readNpy(const std::string& path);
/// The same for a file that is in memory already.
Result<Array> parseNpy(const SourceFile& file);

/// Writes what `np.save` would. An array of `index` is saved as `i64`.
Result<> writeNpy(const std::string& path, const Array& array);

}  // namespace ks
