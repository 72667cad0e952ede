/// The instructions for pointers, loads, stores and atomics.
#pragma once

#include <optional>

#include "eval/tape/assembler.h"

namespace ks::eval {

class Accesses {
 public:
  explicit Accesses(Assembler& code) : code_(code) {}

  void definePointer(Node pointer);
  /// A load or a store. Returns what a load reads.
  Value transfer(Node node);
  /// Returns the old value.
  Value atomic(Node node);
  /// Has the run note the indices that fail the bounds checks in a gate, if there is one and it has any.
  void watchBoundsChecks(Node node, Node gate);

 private:
  /// The offset and the gate are scalars, or have a lane for each element.
  struct Address {
    Slot memory;
    Value offset;
    Value gate;
  };

  /// Where `node` leads from `base`, which is a memory or a pointer.
  Address addressOf(Node node, Node base);
  void emit(Node node, const Address& address, Value value, std::optional<Value> otherwise);
  Value updated(Node atomic, Value old, int lane);

  Assembler& code_;
  std::unordered_map<Node, Address> pointers_;
};

}  // namespace ks::eval
