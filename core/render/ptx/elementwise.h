/// The elementwise ops as PTX instructions, and how each dtype lives in a register.
#pragma once

#include <span>

#include "render/ptx/builder/builder.h"

namespace ks::ptx {

/// A bool is a predicate. An 8- or 16-bit integer is held in 32 bits, always sign- or zero-extended.
/// A narrow float is an unsigned integer.
Type registerType(DType dtype);
/// A bool is a byte.
Type memoryType(DType dtype);

Value constant(Node node);
Value zero(DType dtype);

/// `value`, which is a `from`, as the op `cast` makes it a `to`.
Value castValue(Builder& builder, const Value& value, DType from, DType to);
/// An elementwise node, given the values of its sources.
Value elementwise(Builder& builder, Node node, std::span<const Value> sources);
/// `value` combined over all lanes of the warp, in every lane.
Value reduceOverWarp(Builder& builder, Node reduce, Value value);
/// A `shuffle`, given the values of its first two sources.
Value shuffleFrom(Builder& builder, Node shuffle, const Value& value, const Value& lane);
Value rawCode(Builder& builder, Node raw, std::span<const Value> sources);

}  // namespace ks::ptx
