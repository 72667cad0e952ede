// Every op that reaches a renderer, in every dtype and on special values, against the interpreter.
#pragma once

#include <string_view>
#include <vector>

#include "device/device.h"

namespace ks::test {

/// What to try on a device, and where it is known to differ.
struct OpSuite {
  int lanes = 1;
  bool wideShifts = false;  ///< Whether shift counts may lie outside the width.
  bool denormals = true;    ///< If not, cases with a denormal operand or result are left out.
  /// Ops whose results need only be near, and are only looked at where all values are ordinary.
  std::vector<Op> inexact;
  bool oneKernel = false;  ///< For each dtype, where a driver takes long over each kernel.
};

void checkOpSuite(Device& device, const Target& target, const OpSuite& suite = {});

}  // namespace ks::test
