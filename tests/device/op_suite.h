// Every elementwise op and every op on lanes, in every dtype and on special values, against the interpreter.
#pragma once

#include "device/device.h"

namespace ks::test {

/// In which dtypes to take in the ops that become polynomials. They are most of what a driver has to compile,
/// and a narrow float's are those of f32 between two casts.
enum class Polynomials : uint8_t { None, WideFloats, All };

struct OpSuite {
  int lanes = 1;
  Polynomials polynomials = Polynomials::All;
};

/// One kernel that applies all ops to one dtype, from the pass `devectorize` on. It has an output for each.
Program opProgram(const Target& target, DType dtype, const OpSuite& suite);

/// Demands the interpreter's bits, or 4 ULP of an approximation. It excuses only what `devices` says that the
/// device does not promise.
void checkOpSuite(Device& device, const Target& target, const OpSuite& suite = {});

}  // namespace ks::test
