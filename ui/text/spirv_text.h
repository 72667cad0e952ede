/// SPIR-V's disassembly for a narrow pane.
#pragma once

#include <string>
#include <string_view>

namespace ks::ui {

struct NarrowSpirv {
  std::string text;
  size_t firstFunctionLine = 0;
};

/// The disassembler lines up every `=`, which takes 15 columns. This indents the blocks of functions
/// instead, as LLVM IR and PTX do. Each line stays on its line.
NarrowSpirv narrowSpirv(std::string_view disassembly);

}  // namespace ks::ui
