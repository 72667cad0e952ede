#include "eval/tensor.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/ranges.h>
#include <unistd.h>

namespace ks::eval {
namespace {

/// Adds the terms of `source` that `terms` lacks, and returns the position of its value.
size_t merge(std::vector<Term>& terms, const Tensor& source, size_t rank) {
  std::vector<size_t> positions;
  for (Term term : source.terms) {
    if (!term.isView()) {
      for (size_t& operand : term.sources) operand = positions[operand];
    } else {
      term.view.strides.resize(rank);
    }
    positions.push_back(std::ranges::find(terms, term) - terms.begin());
    if (positions.back() == terms.size()) terms.push_back(std::move(term));
  }
  return positions.back();
}

bool staysInside(const Integers& bounds, const Integers& shape, const Integers& origin,
                 std::span<const Direction> directions) {
  Integers lowest = origin;
  Integers highest = origin;
  for (size_t i = 0; i < shape.size(); ++i) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(directions[i].step, shape[i] - 1, &reach)) return false;
    if (reach == 0) continue;
    int64_t& end = (reach < 0 ? lowest : highest)[directions[i].axis];
    if (__builtin_add_overflow(end, reach, &end)) return false;
  }
  for (size_t axis = 0; axis < bounds.size(); ++axis) {
    if (lowest[axis] < 0 || highest[axis] >= bounds[axis]) return false;
  }
  return true;
}

/// Hands out the old axes to the new ones from the right. Old axes merge only if they are evenly spaced.
std::optional<Integers> reshapedStrides(const Integers& from, const Integers& strides, const Integers& to) {
  Integers result(to.size());
  size_t next = from.size();
  int64_t left = 1;  // How many elements, `stride` apart, are still to be handed out.
  int64_t stride = 0;
  for (size_t axis = to.size(); axis-- > 0;) {
    while (left % to[axis] != 0) {
      if (from[--next] == 1) continue;
      if (left == 1) stride = strides[next];
      if (strides[next] != stride * left) return std::nullopt;
      left *= from[next];
    }
    result[axis] = stride;
    stride *= to[axis];
    left /= to[axis];
  }
  return result;
}

}  // namespace

int64_t countOf(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) count = std::numeric_limits<int64_t>::max();
  }
  return count;
}

Integers denseStrides(std::span<const int64_t> shape) {
  Integers strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) strides.push_back(countOf(shape.subspan(axis + 1)));
  return strides;
}

int64_t dot(std::span<const int64_t> coordinates, std::span<const int64_t> strides) {
  return std::inner_product(coordinates.begin(), coordinates.end(), strides.begin(), int64_t{0});
}

double machineBytes() {
  static const double kBytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return kBytes;
}

std::shared_ptr<std::byte> allocate(Scalar type, std::span<const int64_t> shape) {
  const auto count = static_cast<size_t>(countOf(shape));
  if (static_cast<double>(count) * static_cast<double>(widthOf(type)) > machineBytes()) {
    throw Halt{fmt::format("{}[{}] needs more memory than this machine has", DType{type}.name(),
                           fmt::join(shape, ", "))};
  }
  return {static_cast<std::byte*>(::operator new(count * widthOf(type))),
          [](std::byte* bytes) { ::operator delete(bytes); }};
}

Tensor denseTensor(Scalar type, Integers shape, std::shared_ptr<const std::byte> data) {
  View view{std::move(data), 0, denseStrides(shape)};
  return {type, std::move(shape), {Term{.width = widthOf(type), .view = std::move(view)}}};
}

Tensor viewOf(const Array& array) {
  return denseTensor(array.dtype.scalar, array.shape, {std::shared_ptr<void>(), array.bytes.data()});
}

Tensor mapped(const Function& function, Scalar type, const Integers& shape, std::span<const Tensor> sources) {
  Tensor result{type, shape};
  Term term{widthOf(type), function};
  for (size_t i = 0; i < sources.size(); ++i) term.sources[i] = merge(result.terms, sources[i], shape.size());
  result.terms.push_back(term);
  return result;
}

Tensor converted(const Tensor& x, Scalar type) {
  return x.type == type ? x : mapped(castFunction(x.type, type), type, x.shape, {&x, 1});
}

std::optional<Tensor> moved(Tensor x, const Integers& shape, const Integers& origin,
                            std::span<const Direction> directions) {
  const bool empty = countOf(shape) == 0;
  if (!empty && !staysInside(x.shape, shape, origin, directions)) return std::nullopt;
  for (Term& term : x.terms) {
    if (!term.isView()) continue;
    Integers strides(shape.size());
    for (size_t i = 0; i < shape.size() && !empty; ++i) {
      const auto [axis, step] = directions[i];
      if (step != 0 && shape[i] > 1) strides[i] = step * term.view.strides[axis];
    }
    if (!empty) term.view.offset += dot(origin, term.view.strides);
    term.view.strides = std::move(strides);
  }
  x.shape = shape;
  return x;
}

std::optional<Tensor> broadcast(const Tensor& x, const Integers& shape) {
  if (x.shape.size() > shape.size()) return std::nullopt;
  std::vector<Direction> directions(shape.size() - x.shape.size());
  for (size_t axis = 0; axis < x.shape.size(); ++axis) {
    const bool repeats = x.shape[axis] == 1;
    if (!repeats && x.shape[axis] != shape[directions.size()]) return std::nullopt;
    directions.push_back({axis, repeats ? 0 : 1});
  }
  return moved(x, shape, Integers(x.shape.size()), directions);
}

std::optional<Tensor> reshaped(Tensor x, const Integers& shape) {
  for (Term& term : x.terms) {
    if (!term.isView()) continue;
    auto strides =
        countOf(shape) == 0 ? Integers(shape.size()) : reshapedStrides(x.shape, term.view.strides, shape);
    if (!strides) return std::nullopt;
    term.view.strides = std::move(*strides);
  }
  x.shape = shape;
  return x;
}

}  // namespace ks::eval
