// The devices and targets that differ in what `decompose` must spell out.
#pragma once

#include <catch2/generators/catch_generators.hpp>

#include "tests/decompose/harness/compiled.h"
#include "tests/support/tools.h"

namespace ks::test {

/// `cpu` with or without FMA and F16C, the PTX simulator, or a Vulkan driver.
inline Machine machineFor(std::string_view kind) {
  if (kind == "x86-64-v2") {
    const bool runsHere = hostTarget().family == Family::X86;
    return Machine(runsHere ? "cpu" : "interp", kind);
  }
  if (const DeviceInfo info = orThrow(probeDevice(kind)); !info.available)
    skipWithout(info.name + ": " + info.reason);
  return Machine(kind);
}

}  // namespace ks::test
