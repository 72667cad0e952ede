/// What every op does to numbers of every dtype. Folding, sizes, tensors and loops all compute through this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/node.h"

namespace ks::eval {

/// Works on `count` neighbouring elements, be they a scalar, a vector or a block of a tensor.
/// `out` overlaps no source, and the sources that an op lacks are ignored. It never traps.
using Function = void (*)(void* out, const void* a, const void* b, const void* c, size_t count);

/// An elementwise op whose last source has the type `source`. Only the casts look at `result`.
Function functionOf(Op op, Scalar source, Scalar result);
inline Function castFunction(Scalar from, Scalar to) { return functionOf(Op::Cast, from, to); }
/// out[i] = a[0]
Function splatFunction(Scalar type);

/// One number of any type, in the low bytes.
using Cell = uint64_t;

Cell convert(Cell value, Scalar from, Scalar to);
Cell cellOf(Node constant);
/// An elementwise node on one number for each of its sources.
Cell compute(Node node, std::span<const Cell> sources);

/// How `add`, `mul`, `max` or `min` gathers elements into accumulators.
struct Combiner {
  Scalar accumulator;
  Cell identity;
  Function lanewise;  ///< out[i] = out[i] op a[i]
  Function serial;    ///< out[0] = out[0] op a[0] op a[1] ..., from the left
};

/// For a scan, which accumulates in the elements' own type.
Combiner scanCombiner(Op op, Scalar element);
/// For a reduction, which accumulates f32 in f64.
Combiner reduceCombiner(Op op, Scalar element);

inline size_t widthOf(Scalar type) { return static_cast<size_t>(DType{type}.bytes()); }

/// What fills the bytes of an unspecified value: a NaN, an integer that stands out, or true.
constexpr int poisonByte(Scalar type) {
  if (type == Scalar::Bool) return 1;
  return DType{type}.isFloat() ? 0xFF : 0x5A;
}

}  // namespace ks::eval
