/// A store may be repeated by every thread that passes it, but an atomic must happen exactly as often as the
/// graph says. This refuses the kernels whose threads could not keep to that.
#pragma once

#include "ir/program.h"

namespace ks {

Result<> checkAtomics(const LinearKernel& kernel);

}  // namespace ks
