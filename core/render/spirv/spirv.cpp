#include "render/spirv/spirv.h"

#include "render/spirv/disassemble.h"
#include "render/spirv/kernel.h"

namespace ks {

Result<Code> renderSpirv(const Program& program) {
  spirv::Shader shader;
  Symbols symbols;
  std::vector<std::string> entries;
  for (const LinearKernel& kernel : program.kernels) {
    entries.push_back(symbols.claim(kernel.kernel.name()));
    KS_TRY(spirv::writeKernel(shader, kernel, entries.back()));
  }
  Code code = spirv::disassemble(shader.finish());
  code.entries = std::move(entries);
  return code;
}

}  // namespace ks
