/// Arithmetic on shapes. An extent is a sum of run-time sizes in canonical form, so equal extents compare
/// equal; most are plain numbers.
#pragma once

#include <string>
#include <vector>

#include "ir/affine.h"

namespace ks::frontend {

using Extents = std::vector<Affine>;

/// None for a scalar.
Extents extentsOf(Node x);
size_t rankOf(Node x);
/// A tuple node of sums.
Node tupleOf(Graph& graph, const Extents& items);
/// The same for a shape. Refuses one with too many axes or elements.
Node shapeOf(Graph& graph, const Extents& extents);

/// Refuses a sum whose numbers near the end of 64 bits, or that has grown too long to reason about.
Affine checked(Affine sum);
Affine product(const Extents& factors);
/// The same sum with each `n % 8` as `n - n // 8 * 8`, which shows that `n - n % 8` is a multiple of 8.
Affine withoutRemainders(const Affine& extent);
/// True if a <= b whatever the sizes are. False means "not proved".
bool atMost(const Affine& a, const Affine& b);
Affine larger(const Affine& a, const Affine& b);
Affine smaller(const Affine& a, const Affine& b);

/// The shape that NumPy broadcasts two shapes to, if they fit for every value of the run-time sizes.
std::optional<Extents> commonShape(const Extents& a, const Extents& b);

/// `n - 1`
std::string textOf(const Affine& extent);
/// `[n, 64]`
std::string textOf(const Extents& extents);

}  // namespace ks::frontend
