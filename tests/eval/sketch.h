/// Short ways to build a small program, run it and read its result.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include "eval/arguments.h"
#include "eval/interpreter.h"
#include "ir/build.h"
#include "ir/verify.h"

namespace ks::test {

using Numbers = std::vector<double>;

inline Array arrayOf(DType dtype, const Shape& shape, const Numbers& values) {
  Array array(dtype, shape);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (dtype.isFloat()) {
      array.setReal(i, values[i]);
    } else {
      array.setInteger(i, static_cast<int64_t>(values[i]));
    }
  }
  return array;
}

inline Numbers numbersOf(const Array& array) {
  Numbers numbers;
  for (int64_t i = 0; i < array.size(); ++i) numbers.push_back(array.real(i));
  return numbers;
}

struct Sketch {
  Node index(int64_t value) { return graph.index(value); }
  Node real(double value) { return graph.real(kF32, value); }
  Node list(const Shape& values) { return graph.indexTuple(values); }
  Node tuple(const std::vector<Node>& items) { return graph.tuple(items); }
  Node range(int64_t extent) { return range(index(extent)); }
  Node range(Node extent) { return graph.range(freshName(), extent); }
  Node size(std::string_view name, int64_t lowest = 0, int64_t highest = int64_t{1} << 40) {
    return graph.make(Op::DefineVar, kIndex, {index(lowest), index(highest)}, {0, name});
  }

  /// An op with the dtype of its first source.
  Node op(Op op, const std::vector<Node>& sources, Arg arg = {}) {
    return graph.make(op, sources[0].dtype(), sources, arg);
  }
  Node effect(Op op, const std::vector<Node>& sources) { return graph.make(op, kVoid, sources); }
  Node kernel(Node effect) { return graph.make(Op::Kernel, kVoid, {effect}, {0, freshName()}); }
  Node memory(Op op, DType dtype, const std::vector<Node>& sources) {
    return graph.make(op, dtype, sources, {0, freshName()});
  }

  Node param(std::string_view name, DType dtype, Node shape) {
    program.inputs.push_back({graph.make(Op::Param, dtype, {shape}, {0, name})});
    return program.inputs.back().param;
  }
  Node input(const Array& array) {
    const std::string name = freshName();
    arguments.inputs[name] = array;
    return param(name, array.dtype, list(array.shape));
  }
  Node input(const Shape& shape, const Numbers& values) { return input(arrayOf(kF32, shape, values)); }

  /// The tensor of `value` over the ranges.
  Node stage(Node value, const std::vector<Node>& ranges) {
    std::vector<Node> extents;
    for (const Node range : ranges) extents.push_back(range[0]);
    return stage(value, tuple(extents), tuple(ranges), graph.boolean(true), ranges);
  }
  Node stage(Node value, Node shape, Node at, Node gate, const std::vector<Node>& ranges) {
    return op(Op::Stage, joined({value, shape, at, gate}, ranges), argOf(Space::Undecided, freshName()));
  }
  static Node at(Node tensor, const std::vector<Node>& indices) { return indexInto(tensor, indices); }

  /// The lanes of a vector, or a scalar, as a tensor.
  Node lanes(Node value) {
    const Node buffer = memory(Op::Buffer, value.dtype().element(), {list({value.dtype().lanes})});
    return op(Op::After, {buffer, kernel(effect(Op::Store, {buffer, index(0), value}))});
  }

  const Program& returning(Node output) {
    program.root = effect(Op::Sink, {output});
    const Result<> valid = verify(program.root);
    if (!valid) FAIL(valid.error().message);
    return program;
  }
  Array result(Node output, const InterpretOptions& options = {}) {
    const auto outputs = interpret(returning(output), arguments, options);
    if (!outputs) FAIL(outputs.error().message);
    return outputs->front();
  }
  Numbers run(Node output) { return numbersOf(result(output)); }
  std::string failure(Node output, const InterpretOptions& options = {}) {
    const auto outputs = interpret(returning(output), arguments, options);
    return outputs ? "" : outputs.error().message;
  }

  std::string freshName() { return "n" + std::to_string(names++); }

  Program program{.name = "sketch", .graph = std::make_shared<Graph>()};
  Graph& graph = *program.graph;
  Arguments arguments;
  int names = 0;
};

}  // namespace ks::test
