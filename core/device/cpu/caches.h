/// Taking memory out of the processor's caches, for timing from a cold start.
#pragma once

#include <cstddef>
#include <span>

namespace ks {

/// Afterwards no cache of any core holds one of these bytes. They keep their values.
void evictFromCaches(std::span<std::byte> bytes);

}  // namespace ks
