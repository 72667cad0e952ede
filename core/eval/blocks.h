/// Computes the elements of a tensor, a block along one axis at a time, so that loops are long and typed.
#pragma once

#include <stop_token>

#include "eval/tensor.h"

namespace ks::eval {

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Halt{"cancelled"};
}

/// Works through a tensor's formula with a small buffer for each term.
class BlockReader {
 public:
  /// `tensor` must outlive the reader.
  BlockReader(const Tensor& tensor, int64_t longestBlock);

  /// The `count` elements from `start` on along `axis`, valid until the next call.
  const std::byte* read(std::span<const int64_t> start, size_t axis, int64_t count);

 private:
  const Tensor* tensor_;
  size_t blockBytes_;
  std::vector<std::byte> buffers_;
  std::vector<const std::byte*> values_;
};

/// Writes element c of x to `out[dot(c, strides)]`.
void writeElements(const Tensor& x, std::byte* out, const Integers& strides, const std::stop_token& stop);
/// x in dense memory of its own.
Tensor stored(const Tensor& x, const std::stop_token& stop);
Array toArray(const Tensor& x, const std::stop_token& stop = {});

/// `axes` are in rising order.
Tensor reduced(const Tensor& source, Op combiner, const Integers& axes, const std::stop_token& stop);
Tensor scanned(const Tensor& x, Op combiner, size_t axis, const std::stop_token& stop);

}  // namespace ks::eval
