#include "ir/array.h"

#include <bit>
#include <cstring>
#include <functional>
#include <numeric>

#include <fmt/ranges.h>

#include "ir/floats.h"

namespace ks {
namespace {

static_assert(std::endian::native == std::endian::little, "an integer's low bytes are taken to come first");

template <typename T>
T read(const Array& array, int64_t position) {
  T value{};
  std::memcpy(&value, array.bytes.data() + position * array.dtype.bytes(), array.dtype.bytes());
  return value;
}

template <typename T>
void write(Array& array, int64_t position, T value) {
  std::memcpy(array.bytes.data() + position * array.dtype.bytes(), &value, array.dtype.bytes());
}

}  // namespace

Array::Array(DType dtype, std::vector<int64_t> shape)
    : dtype(dtype), shape(std::move(shape)), bytes(size() * dtype.bytes()) {}

int64_t Array::size() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

double Array::real(int64_t position) const {
  if (dtype == kF32) return read<float>(*this, position);
  if (dtype == kF64) return read<double>(*this, position);
  if (dtype.isFloat()) return decodeFloat(dtype.scalar, read<uint64_t>(*this, position));
  const int64_t value = integer(position);
  return dtype.isUnsigned() ? static_cast<double>(static_cast<uint64_t>(value)) : static_cast<double>(value);
}

int64_t Array::integer(int64_t position) const { return wrapInteger(dtype, read<int64_t>(*this, position)); }

void Array::setReal(int64_t position, double value) {
  write(*this, position, encodeFloat(dtype.scalar, value));
}

void Array::setInteger(int64_t position, int64_t value) {
  if (dtype.isFloat()) {
    setReal(position, static_cast<double>(value));
  } else {
    write(*this, position, wrapInteger(dtype, value));
  }
}

std::string Array::typeName() const {
  return shape.empty() ? dtype.name() : fmt::format("{}[{}]", dtype.name(), fmt::join(shape, ", "));
}

}  // namespace ks
