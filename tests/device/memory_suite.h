// Tables, branches, atomics and the graphs of pitfalls/, on any device and against the interpreter.
#pragma once

#include <vector>

#include "device/device.h"

namespace ks::test {

/// They are lowered to the end.
std::vector<Program> memoryPrograms(const Target& target);

void checkMemorySuite(Device& device, const Target& target);

}  // namespace ks::test
