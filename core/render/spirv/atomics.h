/// Atomics, on the unsigned integers that a memory with any holds.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

/// An `atomic` or a `compare_swap` at `pointer`, and the old value. `operands` are the values of its sources
/// from the third on.
Value updateAtomically(Flavour& flavour, Node atomic, Id pointer, std::span<const Value> operands);

}  // namespace ks::spirv
