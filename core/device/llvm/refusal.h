/// `fail`, for this module, which links nothing of the rest of Kernelscope.
#pragma once

#include "ir/diagnostic.h"

namespace ks {

inline std::unexpected<Diagnostic> refuse(std::string message, std::string hint = {}) {
  return std::unexpected(Diagnostic{.message = std::move(message), .hint = std::move(hint)});
}

}  // namespace ks
