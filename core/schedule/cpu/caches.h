/// How far from a core a kernel's data lies, going by its size. Default schedules and rules must agree on it.
#pragma once

#include <algorithm>

#include "ir/target.h"

namespace ks {

/// A processor's prefetcher follows a stream to the end of such a page, and must then find it again.
inline constexpr int64_t kPageBytes = 4096;

/// Whether so many bytes do not stay in the cores' own caches.
inline bool outgrowsCores(int64_t bytes, const Target& target) {
  return bytes > 2 * target.l2Bytes * target.cores;
}

/// Whether one memory leaves no room in them for another.
inline bool isLargeMemory(int64_t bytes, const Target& target) { return outgrowsCores(2 * bytes, target); }

/// Whether so many bytes do not stay in any cache. A very large shared cache serves many cores that are not
/// ours.
inline bool outgrowsCaches(int64_t bytes, const Target& target) {
  constexpr int64_t kMostPerCore = int64_t{4} << 20;
  constexpr int64_t kFewestSharers = 8;
  const int64_t shared = std::min(target.l3Bytes, kMostPerCore * std::max(target.cores, kFewestSharers));
  return outgrowsCores(bytes, target) && 4 * bytes >= 3 * shared;
}

/// Whether a result should go past the caches, in a kernel that uses `kernelBytes` in all. An Arm processor
/// notices by itself that whole lines are written.
inline bool isWorthStreaming(int64_t resultBytes, int64_t kernelBytes, const Target& target) {
  return target.family == Family::X86 && isLargeMemory(resultBytes, target) &&
         outgrowsCaches(kernelBytes, target);
}

}  // namespace ks
