// The dtypes that memory can hold, and the values of each at which code tends to go wrong.
#pragma once

#include <array>

#include "ir/array.h"

namespace ks::test {

inline constexpr std::array kStoredScalars{Scalar::Bool, Scalar::I8,     Scalar::I16,    Scalar::I32,
                                           Scalar::I64,  Scalar::U8,     Scalar::U16,    Scalar::U32,
                                           Scalar::U64,  Scalar::F8E4M3, Scalar::F8E5M2, Scalar::F16,
                                           Scalar::BF16, Scalar::F32,    Scalar::F64};

/// No two are the same.
Array specialValues(DType dtype);

}  // namespace ks::test
