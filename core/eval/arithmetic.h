/// What every op does to numbers of every dtype. Folding, sizes, tensors and loops all compute through this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/node.h"

namespace ks::eval {

inline constexpr size_t kMostSources = 4;
using Sources = std::array<const void*, kMostSources>;

/// Works on `count` neighbouring elements, be they a scalar, a vector or a block of a tensor.
/// `out` overlaps no source, and the sources that an op lacks are ignored. It never traps.
using Loop = void (*)(void* out, const Sources& in, size_t count);

/// A loop, and the conversions that let a loop on f32 serve the narrow floats.
struct Function {
  bool operator==(const Function&) const = default;
  void operator()(void* out, const Sources& in, size_t count) const {
    if (sourcesToWiden == 0 && !narrows) {
      loop(out, in, count);
    } else {
      throughF32(out, in, count);
    }
  }

  Loop loop = nullptr;
  Scalar source = Scalar::Void;
  Scalar result = Scalar::Void;
  uint8_t sourcesToWiden = 0;
  bool narrows = false;

 private:
  void throughF32(void* out, const Sources& in, size_t count) const;
};

/// An elementwise op on sources of the given types.
Function functionOf(Op op, std::span<const Scalar> sources, Scalar result);
Function castFunction(Scalar from, Scalar to);
/// out[i] = a[0]
Function splatFunction(Scalar type);

/// One number of any type, in the low bytes.
using Cell = uint64_t;

Cell convert(Cell value, Scalar from, Scalar to);
Cell cellOf(Node constant);
/// An elementwise node on one number for each of its sources.
Cell compute(Node node, std::span<const Cell> sources);

/// What `add`, `mul`, `max` or `min` makes of no elements.
Cell identityCell(Op combiner, Scalar type);

/// How a reduction gathers elements. It reads a narrow float as f32, and accumulates f32 in f64.
struct Combiner {
  Scalar operand;
  Scalar accumulator;
  Cell identity;
  Loop lanewise;  ///< out[i] = out[i] op a[i]
  Loop serial;    ///< out[0] = out[0] op a[0] op a[1] ..., from the left
};

Combiner reduceCombiner(Op op, Scalar element);

/// The type that an op on `type` computes in.
constexpr Scalar workingType(Scalar type) { return DType{type}.isNarrowFloat() ? Scalar::F32 : type; }
inline size_t widthOf(Scalar type) { return static_cast<size_t>(DType{type}.bytes()); }

/// What fills the bytes of an unspecified value: a NaN, an integer that stands out, or true.
constexpr int poisonByte(Scalar type) {
  if (type == Scalar::Bool) return 1;
  return DType{type}.isFloat() ? 0xFF : 0x5A;
}

}  // namespace ks::eval
