/// A program's inputs and run-time sizes: making them, checking them, and the shapes that follow from them.
#pragma once

#include <vector>

#include "ir/program.h"

namespace ks {

using Shape = std::vector<int64_t>;
using NamedArrays = std::map<std::string, Array, std::less<>>;

/// The value of a scalar integer expression of constants and run-time sizes, all of which must be bound.
int64_t evaluateSize(Node size, const Sizes& sizes);
/// The values of a tuple of such expressions, as `Node::shape` returns.
Shape evaluateShape(Node extents, const Sizes& sizes);
std::vector<Shape> outputShapes(const Program& program, const Sizes& sizes);

/// Each input comes from `given`, else from its default, else from `randomArray`. Run-time sizes come from
/// `Program::sizes` and from the shapes in `given`. The result passes `checkArguments`.
Result<Arguments> makeArguments(const Program& program, NamedArrays given = {}, uint64_t seed = 0);

/// Whether every size is bound and within its bounds, no extent is negative, every input has its dtype
/// and shape, and the inputs, outputs and buffers fit into this machine's memory.
Result<> checkArguments(const Program& program, const Arguments& arguments);

/// Roughly normal floats, small integers or fair bools: the same for a name and a seed on every machine.
Array randomArray(DType dtype, Shape shape, std::string_view name, uint64_t seed = 0);

}  // namespace ks
