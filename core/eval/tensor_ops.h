/// The meaning of the ops that make a tensor from whole tensors.
#pragma once

#include <stop_token>

#include "eval/strays.h"
#include "eval/tensor.h"

namespace ks::eval {

/// The values of a node's sources, sorted by kind and otherwise in order.
struct TensorOperands {
  std::vector<Tensor> tensors;  ///< A scalar is a tensor without axes.
  std::vector<Integers> lists;  ///< Shapes, axes and offsets.
};

/// A movement, `arange`, `gather`, `reduce_axis`, `scan_axis`, `label` or an elementwise op. `type` is the
/// result's.
Tensor applyTensorOp(Node node, Scalar type, const TensorOperands& operands, Strays& strays,
                     const std::stop_token& stop);

}  // namespace ks::eval
