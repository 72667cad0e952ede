/// The interpreter's tensors. One is a formula over strided views of memory, so movement and elementwise
/// ops cost nothing until someone asks for elements, and a broadcast product is never stored.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "eval/arithmetic.h"
#include "ir/array.h"

namespace ks::eval {

using Integers = std::vector<int64_t>;

/// Ends a run. `interpret` turns it into a diagnostic.
struct Halt {
  std::string message;
  std::string hint;
};

/// The element at some coordinates is `data[offset + dot(coordinates, strides)]`.
struct View {
  bool operator==(const View&) const = default;

  std::shared_ptr<const std::byte> data;
  int64_t offset = 0;
  Integers strides;
  bool counts = false;  ///< It has no data, and the element is that position itself, as an `index`.
};

/// A function of earlier terms, or a view if it has no function.
struct Term {
  bool operator==(const Term&) const = default;
  [[nodiscard]] bool isView() const { return function.loop == nullptr; }

  size_t width = 0;  ///< Of an element, in bytes.
  Function function;
  std::array<size_t, kMostSources> sources{};
  View view;
};

struct Tensor {
  [[nodiscard]] bool isView() const { return terms.size() == 1; }
  [[nodiscard]] size_t width() const { return terms.back().width; }

  Scalar type = Scalar::Void;
  Integers shape;
  std::vector<Term> terms;  ///< The last one is the tensor's value.
};

/// The number of elements. It saturates, so a shape that is too large stays too large.
int64_t countOf(std::span<const int64_t> shape);
Integers denseStrides(std::span<const int64_t> shape);
int64_t dot(std::span<const int64_t> coordinates, std::span<const int64_t> strides);

/// The bytes of this machine's main memory.
double machineBytes();
/// Room for the elements of a shape, not yet written. A `Halt` if the machine has too little.
std::shared_ptr<std::byte> allocate(Scalar type, std::span<const int64_t> shape);

Tensor denseTensor(Scalar type, Integers shape, std::shared_ptr<const std::byte> data);
/// A view of `array`, which must outlive it.
Tensor viewOf(const Array& array);

/// `function` of tensors of the given shape, or without axes.
Tensor mapped(const Function& function, Scalar type, const Integers& shape, std::span<const Tensor> sources);
Tensor converted(const Tensor& x, Scalar type);

/// Where one axis of a moved tensor leads: `step` elements along an axis of the original.
struct Direction {
  size_t axis = 0;
  int64_t step = 0;
};

/// Every movement but `reshape` and `pad`: element c is `x[origin + sum of c[i] * directions[i]]`.
/// None if that reaches outside x.
std::optional<Tensor> moved(Tensor x, const Integers& shape, const Integers& origin,
                            std::span<const Direction> directions);
/// By NumPy's rule. None if the shapes do not fit.
std::optional<Tensor> broadcast(const Tensor& x, const Integers& shape);
/// None if strides cannot express it. The number of elements must stay the same.
std::optional<Tensor> reshaped(Tensor x, const Integers& shape);

}  // namespace ks::eval
