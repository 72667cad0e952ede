/// Short texts about one node, for messages, tooltips and the timeline.
#pragma once

#include <string>

#include "ir/node.h"

namespace ks {

/// The shortest text that reads back as this constant's value: `3`, `-0.0`, `1e-05`, `inf`, `true`.
/// `number` is as a constant's argument holds it.
std::string numberText(DType dtype, int64_t number);

/// The word or position in a node's argument (`add`, `vector`, `global`, `3`), or nothing.
std::string argumentText(Node node);

/// `f32x8`, or `f32[4, n]` for a tensor or a memory.
std::string typeName(Node node);

/// A node in infix form, like `i % 8` or `x[i, j] * 2.0`. Named nodes stand as their names, and
/// what lies more than `depth` ops down as `...`.
std::string expressionText(Node node, int depth = 3);

/// The op, its argument, its sources in short and its type: `reduce.add(x[i, k] * 2.0, k) : f32`.
std::string describe(Node node);

}  // namespace ks
