// Every elementwise op and every op on lanes, in every dtype and on special values, against the interpreter.
#pragma once

#include "device/device.h"

namespace ks::test {

struct OpSuite {
  int lanes = 1;
  bool approximations =
      true;  ///< Whether to take in the ops that become polynomials, which are most of the code.
};

/// One kernel that applies all ops to one dtype, from the pass `devectorize` on. It has an output for each.
Program opProgram(const Target& target, DType dtype, const OpSuite& suite);

/// Demands the interpreter's bits, or 4 ULP of an approximation. It excuses only what `devices` says that the
/// device does not promise.
void checkOpSuite(Device& device, const Target& target, const OpSuite& suite = {});

}  // namespace ks::test
