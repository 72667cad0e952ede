#include "eval/tensor_ops.h"

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "eval/blocks.h"
#include "ir/describe.h"

namespace ks::eval {
namespace {

/// A longer formula is stored. This bounds the work that a tensor with several readers repeats.
constexpr size_t kMostTerms = 32;

std::vector<Direction> alongOwnAxes(const Tensor& x) {
  std::vector<Direction> directions;
  for (size_t axis = 0; axis < x.shape.size(); ++axis) directions.push_back({axis, 1});
  return directions;
}

std::optional<Tensor> permute(const Tensor& x, const Integers& axes) {
  Integers shape;
  std::vector<Direction> directions;
  for (const size_t axis : axes) {
    shape.push_back(x.shape[axis]);
    directions.push_back({axis, 1});
  }
  return moved(x, shape, Integers(axes.size()), directions);
}

std::optional<Tensor> shrink(const Tensor& x, const Integers& shape, const Integers& starts,
                             const Integers& steps) {
  std::vector<Direction> directions = alongOwnAxes(x);
  for (Direction& direction : directions) direction.step = steps[direction.axis];
  return moved(x, shape, starts, directions);
}

std::optional<Tensor> flip(const Tensor& x, const Integers& axes) {
  Integers starts(x.shape.size());
  Integers steps(x.shape.size(), 1);
  for (const size_t axis : axes) {
    starts[axis] = x.shape[axis] - 1;
    steps[axis] = -1;
  }
  return shrink(x, x.shape, starts, steps);
}

std::optional<Tensor> window(const Tensor& x, const Integers& shape, const Integers& axes) {
  std::vector<Direction> directions = alongOwnAxes(x);
  for (const size_t axis : axes) directions.push_back({axis, 1});
  return moved(x, shape, Integers(x.shape.size()), directions);
}

/// x in memory if it would otherwise be computed again for each time that `shape` repeats an element.
Tensor readyToRepeat(const Tensor& x, const Integers& shape, const std::stop_token& stop) {
  return x.isView() || countOf(shape) <= countOf(x.shape) ? x : stored(x, stop);
}

std::optional<Tensor> reshape(const Tensor& x, const Integers& shape, const std::stop_token& stop) {
  if (countOf(shape) != countOf(x.shape)) return std::nullopt;
  return reshaped(x, shape).or_else([&] { return reshaped(stored(x, stop), shape); });
}

std::optional<Tensor> pad(const Tensor& x, const Integers& shape, const Integers& before, const Tensor& fill,
                          const std::stop_token& stop) {
  const auto data = allocate(x.type, shape);
  Tensor padded = denseTensor(x.type, shape, data);
  const std::optional<Tensor> inside = moved(padded, x.shape, before, alongOwnAxes(x));
  const std::optional<Tensor> background = broadcast(fill, shape);
  if (!inside || !background) return std::nullopt;
  const View& view = inside->terms[0].view;
  writeElements(*background, data.get(), denseStrides(shape), stop);
  writeElements(x, data.get() + view.offset * x.width(), view.strides, stop);
  return padded;
}

Tensor arange(Scalar type, const Integers& shape) {
  const Term positions{.width = sizeof(int64_t), .view = {.strides = {1}, .counts = true}};
  return converted({Scalar::Index, shape, {positions}}, type);
}

std::optional<Tensor> gather(Node node, const Tensor& x, std::span<const Tensor> indices, Strays& strays,
                             const std::stop_token& stop) {
  const Integers& shape = indices[0].shape;
  std::vector<Array> columns;
  for (const Tensor& index : indices) {
    if (index.shape != shape) return std::nullopt;
    columns.push_back(toArray(converted(index, Scalar::Index), stop));
  }
  const auto data = allocate(x.type, shape);
  BlockReader reader(x, 1);
  Integers at(columns.size());
  for (int64_t i = 0, count = countOf(shape); i < count; ++i) {
    throwIfStopped(stop);
    bool inside = true;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      at[axis] = columns[axis].integer(i);
      inside = inside && strays.admit(node, at[axis], x.shape[axis]);
    }
    const Cell zero = 0;
    std::memcpy(data.get() + i * x.width(), inside ? static_cast<const void*>(reader.read(at, 0, 1)) : &zero,
                x.width());
  }
  return denseTensor(x.type, shape, data);
}

std::optional<Tensor> elementwise(Op op, Scalar type, std::span<const Tensor> sources,
                                  const std::stop_token& stop) {
  const Integers& shape =
      std::ranges::max_element(sources, {}, [](const Tensor& x) { return x.shape.size(); })->shape;
  const auto fits = [&](const Tensor& x) { return x.shape.empty() || x.shape == shape; };
  if (!std::ranges::all_of(sources, fits)) return std::nullopt;
  std::vector<Scalar> types;
  for (const Tensor& source : sources) types.push_back(source.type);
  Tensor result = mapped(functionOf(op, types, type), type, shape, sources);
  return result.terms.size() > kMostTerms ? stored(result, stop) : std::move(result);
}

/// None if the shapes, now that they are numbers, do not suit the op.
std::optional<Tensor> tryTensorOp(Node node, Scalar type, const TensorOperands& operands, Strays& strays,
                                  const std::stop_token& stop) {
  const auto& [tensors, lists] = operands;
  const bool takesShape = node.is(Op::Arange) || (node.size() > 1 && node[1] == node.shape());
  if (takesShape && std::ranges::any_of(lists[0], [](int64_t extent) { return extent < 0; })) {
    return std::nullopt;
  }
  if (node.is(Op::Arange)) return arange(type, lists[0]);
  const Tensor& x = tensors[0];
  switch (node.op()) {
    case Op::Label: return x;
    case Op::Reshape: return reshape(x, lists[0], stop);
    case Op::Permute: return permute(x, lists[0]);
    case Op::Expand: return broadcast(readyToRepeat(x, lists[0], stop), lists[0]);
    case Op::Pad: return pad(x, lists[0], lists[1], tensors[1], stop);
    case Op::Shrink: return shrink(x, lists[0], lists[1], lists[2]);
    case Op::Flip: return flip(x, lists[0]);
    case Op::Window: return window(readyToRepeat(x, lists[0], stop), lists[0], lists[1]);
    case Op::Gather: return gather(node, x, std::span(tensors).subspan(1), strays, stop);
    case Op::ReduceAxis: return reduced(x, node.combiner(), lists[0], stop);
    case Op::ScanAxis: return scanned(x, node.combiner(), node[1].integer(), stop);
    default: return elementwise(node.op(), type, tensors, stop);
  }
}

}  // namespace

Tensor applyTensorOp(Node node, Scalar type, const TensorOperands& operands, Strays& strays,
                     const std::stop_token& stop) {
  if (std::optional<Tensor> result = tryTensorOp(node, type, operands, strays, stop))
    return std::move(*result);
  std::vector<Integers> shapes;
  for (const Tensor& tensor : operands.tensors) shapes.push_back(tensor.shape);
  shapes.append_range(operands.lists);
  throw Halt{
      fmt::format("the shapes in {} do not fit at these sizes: {}", describe(node), fmt::join(shapes, ", "))};
}

}  // namespace ks::eval
