/// PTX as the simulator holds it. Nothing here is shared with the renderer, so that one checks the other.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/diagnostic.h"

namespace ks::sim {

inline constexpr int kWarpSize = 32;

/// One register of a warp. The bits above the register's width mean nothing.
using Lanes = std::array<uint64_t, kWarpSize>;
/// A bit for each lane.
using Mask = uint32_t;
/// A place in a warp's register file. Immediates and special registers have one too.
using Slot = uint32_t;

struct Type {
  enum Kind : uint8_t { Pred, Bits, Signed, Unsigned, Float };

  Kind kind = Pred;
  int bits = 1;

  /// The low bits of `raw`, sign-extended if this type is signed and zero-extended if not.
  [[nodiscard]] uint64_t extend(uint64_t raw) const {
    const uint64_t high = raw << (64 - bits);
    return kind == Signed ? static_cast<uint64_t>(static_cast<int64_t>(high) >> (64 - bits))
                          : high >> (64 - bits);
  }
};

enum class StateSpace : uint8_t { Param, Global, Local };

/// Each variable and buffer is a region of its own, so far from the next that no overrun reaches it.
/// A kernel's variables come first.
inline constexpr int kRegionBits = 40;
constexpr uint64_t regionAddress(size_t region) { return (region + 1) << kRegionBits; }

struct Instruction;
/// Sets the active lanes of the first operand from the other operands.
using Compute = void (*)(const Instruction& instruction, Lanes* registers, Mask active);

struct Instruction {
  enum class Kind : uint8_t { Compute, Load, Store, Branch, Exit };

  Kind kind = Kind::Compute;
  Compute compute = nullptr;
  Type type;
  Type sourceType;  ///< The same as `type`, except in `cvt`.
  StateSpace space = StateSpace::Global;
  std::array<Slot, 4> operands{};  ///< As written. An address is the slot of its base.
  int64_t offset = 0;              ///< Added to an address.
  size_t target = 0;               ///< The instruction that a branch goes to.
  std::optional<Slot> guard;
  bool guardNegated = false;
  int line = 0;
};

struct Variable {
  std::string name;
  StateSpace space = StateSpace::Param;
  int64_t bytes = 0;
};

enum class Special : uint8_t { ThreadId, BlockSize, BlockId, GridSize, LaneId };

struct Kernel {
  std::string name;
  std::vector<Variable> variables;  ///< The parameters in order, then the local arrays.
  std::optional<int64_t> requiredThreads;
  std::vector<uint64_t> initialValues;  ///< Of each slot.
  std::vector<std::pair<Slot, Special>> specials;
  std::vector<Instruction> instructions;
};

/// What is wrong with a line of PTX, or with what it did. It is thrown inside the simulator only.
struct Fault {
  int line = 0;
  std::string message;
};

/// A module's kernels. Throws a Fault at the first thing that the simulator cannot run.
std::vector<Kernel> parsePtx(std::string_view text);

}  // namespace ks::sim
