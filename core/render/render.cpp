#include "render/render.h"

#include "render/contract.h"
#include "render/llvm/llvm.h"
#include "render/ptx/ptx.h"
#include "render/spirv/spirv.h"

namespace ks {

Result<Code> render(const Program& program) {
  const Target target = targetOf(program);
  KS_TRY(checkRenderable(program, target));
  switch (target.family) {
    case Family::X86:
    case Family::Arm: return renderLlvm(program, target);
    case Family::Ptx: return renderPtx(program, target);
    case Family::Vulkan:
    case Family::OpenCl: return renderSpirv(program, target);
  }
  throw InternalError("every family of targets has a renderer");
}

Target targetOf(const Program& program) {
  return program.settings.target ? *program.settings.target : hostTarget();
}

}  // namespace ks
