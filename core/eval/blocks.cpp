#include "eval/blocks.h"

#include <algorithm>
#include <cstring>

namespace ks::eval {
namespace {

constexpr int64_t kBlock = 512;  // The buffers of a few terms stay in the first-level cache.

template <int64_t Width>
void copyEach(std::byte* out, int64_t outStride, const std::byte* in, int64_t inStride, int64_t count) {
  if (inStride == 0 && outStride == 1) {
    uint64_t element = 0;
    std::memcpy(&element, in, Width);
    for (int64_t i = 0; i < count; ++i) std::memcpy(out + i * Width, &element, Width);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(out + i * outStride * Width, in + i * inStride * Width, Width);
}

void copyStrided(size_t width, std::byte* out, int64_t outStride, const std::byte* in, int64_t inStride,
                 int64_t count) {
  switch (width) {
    case 1: copyEach<1>(out, outStride, in, inStride, count); break;
    case 2: copyEach<2>(out, outStride, in, inStride, count); break;
    case 4: copyEach<4>(out, outStride, in, inStride, count); break;
    default: copyEach<8>(out, outStride, in, inStride, count); break;
  }
}

void fill(Scalar type, std::byte* out, Cell value, int64_t count) {
  copyStrided(widthOf(type), out, 1, reinterpret_cast<const std::byte*>(&value), 0, count);
}

void countFrom(int64_t first, int64_t step, std::byte* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i, first += step)
    std::memcpy(out + i * sizeof first, &first, sizeof first);
}

/// Roughly the time that an element takes in blocks along `axis`, in units of one dependent addition.
double costAlong(const Tensor& x, size_t axis) {
  constexpr double kPerBlockAndTerm = 10;
  constexpr double kPerGather = 1.5;
  double cost = 0;
  for (const Term& term : x.terms) {
    cost += kPerBlockAndTerm / static_cast<double>(std::min(x.shape[axis], kBlock));
    if (term.isView() && std::abs(term.view.strides[axis]) > 1) cost += kPerGather;
  }
  return cost;
}

/// Steps `at` to the next coordinates in row-major order over `axes`. False, and all 0, after the last.
bool advance(Integers& at, const Integers& shape, std::span<const size_t> axes, size_t blockAxis) {
  for (size_t i = axes.size(); i-- > 0;) {
    const size_t axis = axes[i];
    at[axis] += axis == blockAxis ? kBlock : 1;
    if (at[axis] < shape[axis]) return true;
    at[axis] = 0;
  }
  return false;
}

/// Calls `visit(start, elements, count)` for each block along `blockAxis`. `order` lists all axes,
/// the outermost first.
template <typename Visitor>
void forEachBlock(const Tensor& x, std::span<const size_t> order, size_t blockAxis,
                  const std::stop_token& stop, Visitor visit) {
  if (countOf(x.shape) == 0) return;
  BlockReader reader(x, kBlock);
  Integers at(x.shape.size());
  for (bool more = true; more; more = advance(at, x.shape, order, blockAxis)) {
    throwIfStopped(stop);
    const int64_t count = at.empty() ? 1 : std::min(kBlock, x.shape[blockAxis] - at[blockAxis]);
    visit(at, reader.read(at, blockAxis, count), count);
  }
}

/// The axis to take blocks along: any of `kept`, or the last of `combined`, since no other keeps a
/// reduction in row-major order.
size_t cheapestAxis(const Tensor& x, std::span<const size_t> kept, std::span<const size_t> combined) {
  size_t best = combined.empty() ? 0 : combined.back();
  double lowest = combined.empty() ? std::numeric_limits<double>::infinity() : costAlong(x, best) + 1;
  for (const size_t axis : kept) {
    if (const double cost = costAlong(x, axis); cost <= lowest) {
      lowest = cost;
      best = axis;
    }
  }
  return best;
}

std::vector<size_t> axesWithout(const Tensor& x, std::span<const size_t> others) {
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < x.shape.size(); ++axis) {
    if (!std::ranges::contains(others, axis)) axes.push_back(axis);
  }
  return axes;
}

}  // namespace

BlockReader::BlockReader(const Tensor& tensor, int64_t longestBlock)
    : tensor_(&tensor),
      blockBytes_(longestBlock * sizeof(Cell)),
      buffers_(tensor.terms.size() * blockBytes_),
      values_(tensor.terms.size()) {}

const std::byte* BlockReader::read(std::span<const int64_t> start, size_t axis, int64_t count) {
  for (size_t i = 0; i < values_.size(); ++i) {
    const Term& term = tensor_->terms[i];
    std::byte* buffer = &buffers_[i * blockBytes_];
    if (!term.isView()) {
      const auto [a, b, c, d] = term.sources;
      term.function(buffer, {values_[a], values_[b], values_[c], values_[d]}, count);
      values_[i] = buffer;
      continue;
    }
    const View& view = term.view;
    const int64_t first = view.offset + dot(start, view.strides);
    if (view.counts) {
      countFrom(first, count == 1 ? 0 : view.strides[axis], buffer, count);
      values_[i] = buffer;
      continue;
    }
    values_[i] = view.data.get() + first * term.width;
    if (count == 1 || view.strides[axis] == 1) continue;
    copyStrided(term.width, buffer, 1, values_[i], view.strides[axis], count);
    values_[i] = buffer;
  }
  return values_.back();
}

void writeElements(const Tensor& x, std::byte* out, const Integers& strides, const std::stop_token& stop) {
  const std::vector<size_t> axes = axesWithout(x, {});
  const size_t axis = cheapestAxis(x, axes, {});
  const int64_t stride = axes.empty() ? 1 : strides[axis];
  forEachBlock(x, axes, axis, stop, [&](const Integers& start, const std::byte* elements, int64_t count) {
    copyStrided(x.width(), out + dot(start, strides) * x.width(), stride, elements, 1, count);
  });
}

Tensor stored(const Tensor& x, const std::stop_token& stop) {
  const auto data = allocate(x.type, x.shape);
  writeElements(x, data.get(), denseStrides(x.shape), stop);
  return denseTensor(x.type, x.shape, data);
}

Array toArray(const Tensor& x, const std::stop_token& stop) {
  Array array(DType{x.type}, x.shape);
  writeElements(x, array.bytes.data(), denseStrides(x.shape), stop);
  return array;
}

Tensor reduced(const Tensor& source, Op combiner, const Integers& axes, const std::stop_token& stop) {
  const Combiner combine = reduceCombiner(combiner, source.type);
  const Tensor x = converted(source, combine.operand);
  const std::vector<size_t> combined(axes.begin(), axes.end());
  const std::vector<size_t> kept = axesWithout(x, combined);
  const size_t blockAxis = cheapestAxis(x, kept, combined);
  const bool lanewise = std::ranges::contains(kept, blockAxis);

  // The totals lie with the blocks' axis innermost, so a block of elements meets a block of totals.
  std::vector<size_t> order = kept;
  std::ranges::stable_partition(order, [&](size_t axis) { return axis != blockAxis; });
  Integers strides(x.shape.size());
  Integers layout;
  for (const size_t axis : order) layout.push_back(x.shape[axis]);
  const auto data = allocate(combine.accumulator, layout);
  const Integers layoutStrides = denseStrides(layout);
  for (size_t i = 0; i < order.size(); ++i) strides[order[i]] = layoutStrides[i];
  fill(combine.accumulator, data.get(), combine.identity, countOf(layout));

  order.append_range(combined);
  const Loop loop = lanewise ? combine.lanewise : combine.serial;
  const size_t width = widthOf(combine.accumulator);
  forEachBlock(x, order, blockAxis, stop, [&](const Integers& start, const std::byte* block, int64_t count) {
    loop(data.get() + dot(start, strides) * width, {block}, count);
  });

  Tensor totals = denseTensor(combine.accumulator, layout, data);
  for (size_t i = 0; i < kept.size(); ++i) {
    totals.shape[i] = x.shape[kept[i]];
    totals.terms[0].view.strides[i] = strides[kept[i]];
  }
  return stored(converted(converted(totals, x.type), source.type), stop);
}

Tensor scanned(const Tensor& x, Op combiner, size_t axis, const std::stop_token& stop) {
  const Function combine = functionOf(combiner, std::array{x.type, x.type}, x.type);
  const Cell identity = identityCell(combiner, x.type);
  const Integers strides = denseStrides(x.shape);
  const auto data = allocate(x.type, x.shape);
  writeElements(x, data.get(), strides, stop);

  // A row is all that lies behind the axis. Each is replaced by its combination with the totals so far.
  const int64_t count = countOf(x.shape);
  const int64_t row = count == 0 ? 0 : strides[axis];
  std::vector<std::byte> totals(row * x.width());
  std::vector<std::byte> next(totals.size());
  for (int64_t start = 0; start < count; start += row) {
    throwIfStopped(stop);
    if (start % (row * x.shape[axis]) == 0) fill(x.type, totals.data(), identity, row);
    std::byte* elements = data.get() + start * x.width();
    combine(next.data(), {totals.data(), elements}, row);
    totals.swap(next);
    std::ranges::copy(totals, elements);
  }
  return denseTensor(x.type, x.shape, data);
}

}  // namespace ks::eval
