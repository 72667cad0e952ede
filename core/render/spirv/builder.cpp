#include "render/spirv/builder.h"

namespace ks::spirv {

using enum spv::Op;

void Builder::write(Section section, spv::Op op, const Operands& operands, std::optional<NodeId> origin) {
  Binary& part = sections_[static_cast<size_t>(section)];
  encode(part.words, op, operands);
  part.origins.push_back(origin);
}

void Builder::add(Section section, spv::Op op, const Operands& operands) {
  write(section, op, operands, origin_);
}

std::pair<Id, bool> Builder::intern(const Operands& key) {
  const auto [entry, isNew] = interned_.try_emplace(key.words);
  if (isNew) entry->second = newId();
  return {entry->second, isNew};
}

void Builder::require(spv::Capability capability) {
  if (capabilities_.insert(capability).second) write(Section::Capabilities, OpCapability, {capability}, {});
}

void Builder::require(std::string_view extension) {
  if (extensions_.emplace(extension).second) write(Section::Extensions, OpExtension, {extension}, {});
}

Id Builder::import(std::string_view instructionSet) {
  const auto [id, isNew] = intern({OpExtInstImport, instructionSet});
  if (isNew) write(Section::Imports, OpExtInstImport, {id, instructionSet}, {});
  return id;
}

Id Builder::type(spv::Op op, const Operands& operands) {
  const auto [id, isNew] = intern({op, operands});
  if (isNew) write(Section::Globals, op, {id, operands}, {});
  return id;
}

Id Builder::constant(spv::Op op, Id type, const Operands& operands) {
  const auto [id, isNew] = intern({op, type, operands});
  if (isNew) add(Section::Globals, op, {type, id, operands});
  return id;
}

Id Builder::pointerTo(spv::StorageClass storage, Id pointee) {
  return type(OpTypePointer, {storage, pointee});
}

Id Builder::distinctType(spv::Op op, const Operands& operands) {
  const Id id = newId();
  add(Section::Globals, op, {id, operands});
  return id;
}

Id Builder::variable(spv::StorageClass storage, Id pointee, const Operands& initialiser) {
  const Id pointer = pointerTo(storage, pointee);
  const Id id = newId();
  const bool isLocal = storage == spv::StorageClass::Function;
  add(isLocal ? Section::Functions : Section::Globals, OpVariable, {pointer, id, storage, initialiser});
  return id;
}

Id Builder::compute(spv::Op op, Id type, const Operands& operands) {
  const Id id = newId();
  emit(op, {type, id, operands});
  return id;
}

void Builder::beginBlock(Id label) {
  emit(OpLabel, {label});
  block_ = label;
}

Binary Builder::finish(uint32_t majorVersion, uint32_t minorVersion) const {
  constexpr uint32_t kUnregisteredGenerator = 0;
  const uint32_t version = majorVersion << 16 | minorVersion << 8;
  Binary module{.words = {spv::MagicNumber, version, kUnregisteredGenerator, nextId_, 0}};
  for (const Binary& part : sections_) {
    module.words.insert(module.words.end(), part.words.begin(), part.words.end());
    module.origins.insert(module.origins.end(), part.origins.begin(), part.origins.end());
  }
  return module;
}

}  // namespace ks::spirv
