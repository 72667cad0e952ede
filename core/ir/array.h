/// Numbers in the host's memory: the inputs and outputs of a program.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "ir/dtype.h"

namespace ks {

/// Dense, row-major and in the host's byte order.
struct Array {
  /// All zeros.
  Array(DType dtype, std::vector<int64_t> shape);
  Array() = default;

  bool operator==(const Array&) const = default;

  [[nodiscard]] int64_t size() const;
  /// An element of any dtype as a double.
  [[nodiscard]] double real(int64_t position) const;
  /// An element of an integer or bool array, extended to 64 bits.
  [[nodiscard]] int64_t integer(int64_t position) const;
  /// Sets an element of a float array.
  void setReal(int64_t position, double value);
  /// Sets an element of any dtype; integers wrap.
  void setInteger(int64_t position, int64_t value);
  /// `f32[4, 8]`, or `f32` without axes.
  [[nodiscard]] std::string typeName() const;

  DType dtype;
  std::vector<int64_t> shape;
  std::vector<std::byte> bytes;
};

/// The values of the run-time sizes, by name.
using Sizes = std::map<std::string, int64_t, std::less<>>;

/// All that a program needs to run.
struct Arguments {
  std::map<std::string, Array, std::less<>> inputs;
  Sizes sizes;
};

}  // namespace ks
