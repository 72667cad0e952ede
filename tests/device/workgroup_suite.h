// What "Workgroups" in docs/architecture.md promises, on a GPU device and against the interpreter.
#pragma once

#include <vector>

#include "device/device.h"

namespace ks::test {

/// The programs of workgroups/, and warp reductions, shuffles and vector accesses in every dtype. They are
/// fitted to the target's warps. Those that need warps or asynchronous copies are left out where it has none.
std::vector<Program> workgroupPrograms(const Target& target);

void checkWorkgroupSuite(Device& device, const Target& target);

}  // namespace ks::test
