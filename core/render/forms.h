/// The forms that values, memories and ranges take in generated code, whatever its language.
#pragma once

#include <optional>

#include "ir/node.h"

namespace ks {

/// A narrow float is only ever moved, so code holds it as an unsigned integer. Other dtypes are themselves.
DType heldType(DType dtype);
/// A constant's bits. Those of a signed integer are extended by its sign.
uint64_t constantBits(Node constant);

/// The elements of a memory, or none if that depends on a run-time size. It stops counting at 2^31.
std::optional<int64_t> constantElements(Node memory);
/// What generated code calls a memory, which may be beneath an `after`.
std::string_view memoryName(Node memory);

/// Whether a node changes the memory that is its first source.
inline bool changesMemory(Node node) { return isWrite(node.op()) || isAtomic(node.op()); }
inline bool isAccess(Node node) { return node.is(Op::Load) || changesMemory(node); }

/// Whether a range runs once at most, as what was an `if` does. Its counter is then 0, and it needs no loop.
bool isBranch(Node range);

}  // namespace ks
