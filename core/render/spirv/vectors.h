/// The vectors of 8 or 16 bytes that loads and stores move.
///
/// A Vulkan vector has at most four components, so lanes of less than 32 bits are packed into u32 words,
/// the first lane in the low bits.
#pragma once

#include "render/spirv/scalars.h"

namespace ks::spirv {

class Vectors {
 public:
  Vectors(Builder& builder, Scalars& scalars) : builder_(builder), scalars_(scalars) {}

  /// These two also take a scalar dtype.
  Id type(DType dtype);
  Value zero(DType dtype);

  Value lane(Value vector, int position);
  Value pack(std::span<const Value> lanes);

 private:
  Value packWord(std::span<const Value> lanes);

  Builder& builder_;
  Scalars& scalars_;
};

}  // namespace ks::spirv
