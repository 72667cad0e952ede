/// What the passes owe a renderer. A graph file written by hand may have skipped some of them.
#pragma once

#include "ir/program.h"

namespace ks {

/// Checks the program against "What reaches a renderer" in docs/architecture.md. `render` calls this
/// first, so a renderer only has to refuse what its own target lacks.
Result<> checkRenderable(const Program& program, const Target& target);

/// "cannot render OP in kernel K: REASON".
std::unexpected<Diagnostic> cannotRender(const LinearKernel& kernel, Node node, std::string_view reason,
                                         std::string hint = {});

}  // namespace ks
