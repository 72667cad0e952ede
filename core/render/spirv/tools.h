/// What SPIRV-Tools does for the renderer: words to text, text to words, and validation.
#pragma once

#include "render/code.h"
#include "render/spirv/builder.h"

namespace ks::spirv {

/// The module's words, their text with friendly names, and the node of each line.
Code disassemble(Binary module);

/// `%7` stays the id 7.
Result<std::vector<uint32_t>> assemble(std::string_view text);

/// Why a shader's or a kernel's module is invalid, if it is.
std::optional<std::string> findFault(std::span<const uint32_t> module, bool isShader);

}  // namespace ks::spirv
