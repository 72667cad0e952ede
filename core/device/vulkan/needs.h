/// What a SPIR-V module needs from a device, read from its words.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "render/spirv/words.h"

namespace ks::vulkan {

/// The most that any of its kernels needs.
struct Needs {
  std::set<spv::Capability> capabilities;
  /// Of the floats whose NaNs, infinities and signed zeros must be kept.
  std::set<uint32_t> preservedWidths;
  std::set<spv::StorageClass> wideAtomics;  ///< Where it has atomics of 64 bits.
  uint32_t bindings = 0;
  uint32_t pushConstantBytes = 0;
  std::set<std::string> kernelsWithWarps;
  bool hasLoops = false;
};

Needs needsOf(std::span<const spirv::Instruction> module);

}  // namespace ks::vulkan
