/// NumPy's `.npz` archives: zip files of `.npy` files.
#pragma once

#include <string>
#include <vector>

#include "ir/array.h"
#include "ir/diagnostic.h"

namespace ks {

bool isNpz(std::string_view bytes);

/// The names of an archive's arrays, in its order and without their `.npy`.
Result<std::vector<std::string>> listNpz(const SourceFile& archive);

/// One of those arrays. It may be stored or deflated.
Result<Array> parseNpz(const SourceFile& archive, std::string_view name);

}  // namespace ks
