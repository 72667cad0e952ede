/// How a CPU kernel's innermost loops walk through main memory. The hints to the caches go by this.
#pragma once

#include <vector>

#include "ir/affine.h"
#include "ir/nest.h"

namespace ks {

/// Loads or stores of neighbouring elements of one main memory, in each iteration of a loop.
struct Sweep {
  Node memory;
  Node loop;
  Affine offset;       ///< Of the first element.
  int64_t length = 0;  ///< In elements.
  std::vector<Node> accesses;

  [[nodiscard]] bool writes() const { return accesses[0].is(Op::Store); }
  [[nodiscard]] int64_t elementBytes() const { return memory.dtype().bytes(); }
  /// Whether each iteration goes on where the one before has ended.
  [[nodiscard]] bool isContiguous() const;
};

/// The least that a param or a buffer takes. So a run-time size counts as small.
int64_t leastBytes(Node memory);

struct KernelTraffic {
  explicit KernelTraffic(Node kernel);

  std::vector<Node> nodes;  ///< The kernel's own, each after its sources.
  LoopNest nest;
  int64_t bytes = 0;  ///< Of the main memories that it walks. A gather may touch little of its table.
};

/// Without the accesses whose place comes from data.
std::vector<Sweep> sweepsOf(const KernelTraffic& kernel);

}  // namespace ks
