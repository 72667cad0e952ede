/// Scalar types, constants and the elementwise ops, as a Vulkan shader spells them.
#pragma once

#include <set>
#include <span>

#include <spirv/unified1/GLSL.std.450.h>

#include "render/spirv/builder.h"

namespace ks::spirv {

struct Value {
  Id id = 0;
  DType dtype;
};

inline constexpr DType kU8{Scalar::U8};
inline constexpr DType kU32{Scalar::U32};
inline constexpr DType kU64{Scalar::U64};

class Scalars {
 public:
  explicit Scalars(Builder& builder) : builder_(builder) {}

  /// Also declares the capability that the type needs.
  Id type(DType dtype);
  Value integer(DType dtype, int64_t value);
  Value real(DType dtype, double value);
  Value zero(DType dtype) { return dtype.isFloat() ? real(dtype, 0) : integer(dtype, 0); }

  /// An elementwise node, given the values of its sources. None if `decompose` should have removed it.
  std::optional<Value> elementwise(Node node, std::span<const Value> sources);
  Value cast(Value x, DType to);

  Value compute(spv::Op op, DType dtype, const Operands& operands);
  Value call(GLSLstd450 function, DType dtype, const Operands& arguments);

  /// The widths of the float types used since the last call.
  std::set<uint32_t> takeFloatWidths() { return std::exchange(floatWidths_, {}); }

 private:
  Value select(Value condition, Value a, Value b);
  Value test(spv::Op comparison, Value a, Value b) { return compute(comparison, kBool, {a.id, b.id}); }
  Value resize(Value x, DType to);
  Value saturate(Value x, DType to);
  Value bitcast(Value x, DType to);
  Value remainder(Node node, Value a, Value b);
  Value orderBools(Op op, Value a, Value b);
  std::optional<Value> fromTables(Node node, std::span<const Value> sources);

  Builder& builder_;
  std::set<uint32_t> floatWidths_;
};

}  // namespace ks::spirv
