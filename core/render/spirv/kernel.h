/// One kernel's instructions as one entry point.
#pragma once

#include "ir/program.h"
#include "render/spirv/shader.h"

namespace ks::spirv {

Result<> writeKernel(Shader& shader, const LinearKernel& kernel, std::string_view symbol);

}  // namespace ks::spirv
