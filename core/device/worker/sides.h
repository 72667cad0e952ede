/// A device holds up to two programs, so that they can take turns on the same buffers and threads.
#pragma once

#include <array>
#include <cstddef>

namespace ks {

inline constexpr size_t kSides = 2;

template <typename T>
using BySide = std::array<T, kSides>;

}  // namespace ks
