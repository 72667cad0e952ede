/// Writes a SPIR-V module as binary words. It knows the format, and nothing of Vulkan or OpenCL.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "render/spirv/words.h"

namespace ks::spirv {

/// The parts of a module, in the order that the format demands. They can be filled in any order.
enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Names,
  Decorations,
  Globals,
  Functions,
};

struct Binary {
  std::vector<uint32_t> words;
  std::vector<std::optional<NodeId>> origins;  ///< For each instruction, the node that it was written for.
};

class Builder {
 public:
  Id newId() { return nextId_++; }
  /// The node that the instructions from now on are written for. Types and capabilities belong to none.
  void setOrigin(std::optional<NodeId> origin) { origin_ = origin; }

  void add(Section section, spv::Op op, const Operands& operands = {});
  void name(Id id, std::string_view text) { add(Section::Names, spv::Op::OpName, {id, text}); }
  void decorate(Id id, const Operands& how) { add(Section::Decorations, spv::Op::OpDecorate, {id, how}); }

  /// These write their instruction the first time that it is asked for.
  void require(spv::Capability capability);
  void require(std::string_view extension);
  Id import(std::string_view instructionSet);
  Id type(spv::Op op, const Operands& operands = {});
  Id constant(spv::Op op, Id type, const Operands& operands = {});

  Id pointerTo(spv::StorageClass storage, Id pointee);
  /// A type that is distinct from all others, and so can have decorations of its own.
  Id distinctType(spv::Op op, const Operands& operands);
  /// One of the class Function goes into the current block, which must be its function's first.
  Id variable(spv::StorageClass storage, Id pointee, const Operands& initialiser = {});

  /// An instruction of the current function, without a result and with one.
  void emit(spv::Op op, const Operands& operands = {}) { add(Section::Functions, op, operands); }
  Id compute(spv::Op op, Id type, const Operands& operands);
  void beginBlock(Id label);
  [[nodiscard]] Id currentBlock() const { return block_; }

  [[nodiscard]] Binary finish(uint32_t majorVersion, uint32_t minorVersion) const;

 private:
  void write(Section section, spv::Op op, const Operands& operands, std::optional<NodeId> origin);
  /// The id of an instruction that a module holds once, and whether this call made it.
  std::pair<Id, bool> intern(const Operands& key);

  std::array<Binary, static_cast<size_t>(Section::Functions) + 1> sections_;
  std::map<std::vector<uint32_t>, Id> interned_;
  std::set<spv::Capability> capabilities_;
  std::set<std::string, std::less<>> extensions_;
  std::optional<NodeId> origin_;
  Id nextId_ = 1;
  Id block_ = 0;
};

}  // namespace ks::spirv
