/// Scalar types, constants and the elementwise ops, in both dialects.
#pragma once

#include <set>
#include <span>

#include "render/spirv/builder.h"

namespace ks::spirv {

/// SPIR-V's names for what Vulkan runs, and for what OpenCL and Level Zero run.
enum class Dialect : uint8_t { Shader, Kernel };

/// Its dtype is never a narrow float: see `heldType`.
struct Value {
  Id id = 0;
  DType dtype;
};

inline constexpr DType kU8{Scalar::U8};

class Scalars {
 public:
  Scalars(Builder& builder, Dialect dialect) : builder_(builder), dialect_(dialect) {}

  [[nodiscard]] Dialect dialect() const { return dialect_; }

  /// Also declares the capability that the type needs.
  Id type(DType dtype);
  Value integer(DType dtype, int64_t value);
  Value real(DType dtype, double value);
  Value zero(DType dtype) { return dtype.isFloat() ? real(dtype, 0) : integer(dtype, 0); }
  /// One lane of a `const`.
  Value constant(Node node);

  /// The name of the dialect's set of extended instructions.
  [[nodiscard]] std::string_view library() const {
    return dialect_ == Dialect::Shader ? "GLSL.std.450" : "OpenCL.std";
  }

  /// An elementwise node, given the values of its sources.
  Value elementwise(Node node, std::span<const Value> sources);
  /// One step of a reduction: `add`, `mul`, `max` or `min` in any dtype that has it.
  Value combine(Op combiner, Value a, Value b);
  Value cast(Value x, DType to);
  Value bitcast(Value x, DType to);

  Value compute(spv::Op op, DType dtype, const Operands& operands);
  Value select(Value condition, Value a, Value b);
  Value test(spv::Op comparison, Value a, Value b) { return compute(comparison, kBool, {a.id, b.id}); }

  /// The widths of the float types used since the last call.
  std::set<uint32_t> takeFloatWidths() { return std::exchange(floatWidths_, {}); }

 private:
  /// In a kernel only instructions know of signs, and types do not.
  [[nodiscard]] bool hasSign(DType dtype) const { return dtype.isSigned() && dialect_ == Dialect::Shader; }
  Value resize(Value x, DType to);
  Value saturate(Value x, DType to);
  Value roundByAdding(Value x);
  Value truncByFloor(Value x);
  Value rootKeepingDenormals(Value x);
  Value remainder(Node node, Value a, Value b);
  Value orderBools(Op op, Value a, Value b);
  /// An op that the tables have for this dtype.
  Value apply(Op op, std::initializer_list<Value> sources) { return fromTables(op, sources).value(); }
  std::optional<Value> fromTables(Op op, std::span<const Value> sources);
  std::optional<Value> fromLibrary(Op op, DType dtype, const Operands& arguments);

  Builder& builder_;
  Dialect dialect_;
  std::set<uint32_t> floatWidths_;
};

}  // namespace ks::spirv
