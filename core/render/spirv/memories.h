/// One kernel's memories, and the loads and stores that reach them.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

class Memories {
 public:
  explicit Memories(Flavour& flavour) : flavour_(flavour) {}

  /// Declares all that is not a buffer. This must come first in the kernel's first block.
  Result<> declare(const Signature& signature);

  Value load(Node memory, Value offset, DType dtype);
  void store(Node memory, Value offset, Value value);

 private:
  Result<> declarePrivate(const LinearKernel& kernel, Node memory);
  [[nodiscard]] bool movesAtOnce(Node memory, int lanes) const;
  Id pointer(Node memory, Value offset, int lanes);
  [[nodiscard]] Operands accessOperands(Node memory, int lanes) const;
  Value offsetOfLane(Value offset, int lane);

  Flavour& flavour_;
  std::unordered_map<Node, Id> privates_;  ///< The variable of each memory of one thread's own.
};

}  // namespace ks::spirv
