/// What makes a module a Vulkan compute shader: its memory model, its entry points and how arguments reach
/// them.
#pragma once

#include <map>
#include <set>

#include "render/spirv/scalars.h"
#include "render/writer.h"

namespace ks::spirv {

class Shader {
 public:
  Shader();
  Shader(const Shader&) = delete;
  Shader& operator=(const Shader&) = delete;

  Builder& builder() { return builder_; }
  Scalars& scalars() { return scalars_; }
  /// Gives `id` a name like `wanted` in the text.
  void name(Id id, std::string_view wanted) { builder_.name(id, names_.claim(wanted)); }

  /// Opens a kernel's function and its first block.
  void beginEntryPoint(std::string_view symbol);
  void endEntryPoint(uint32_t blockThreads);

  /// A storage buffer: a struct whose one member is an array of `element`, which is not bool.
  Id buffer(DType element, uint32_t binding, bool isWritten);
  /// The push constants: a struct of `count` 64-bit integers.
  Id pushConstants(uint32_t count);
  /// Reads the x component of a built-in input.
  Value builtIn(spv::BuiltIn which);

  Binary finish();

 private:
  Id blockOf(DType element);

  Builder builder_;
  Scalars scalars_{builder_};
  Symbols names_;
  std::map<Id, Id> blocks_;  ///< By the type of their elements.
  std::map<spv::BuiltIn, Id> builtIns_;
  bool hasEntryPoint_ = false;

  // Of the entry point that is open.
  std::string symbol_;
  Id function_ = 0;
  std::set<Id> inputs_;
};

}  // namespace ks::spirv
