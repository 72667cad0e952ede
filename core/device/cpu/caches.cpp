#include "device/cpu/caches.h"

#include "ir/target.h"

namespace ks {
namespace {

#ifdef __x86_64__
/// `clflush` waits for the one before it, which makes it many times slower on Intel's processors.
void evictLine(std::byte& line) {
  if (__builtin_cpu_supports("clflushopt")) {
    asm volatile("clflushopt %0" : "+m"(line));
  } else {
    asm volatile("clflush %0" : "+m"(line));
  }
}
void awaitEvictions() { asm volatile("mfence" ::: "memory"); }
#else
void evictLine(std::byte& line) { asm volatile("dc civac, %0" : : "r"(&line) : "memory"); }
void awaitEvictions() { asm volatile("dsb sy" ::: "memory"); }
#endif

}  // namespace

void evictFromCaches(std::span<std::byte> bytes) {
  for (size_t offset = 0; offset < bytes.size(); offset += kLineBytes) evictLine(bytes[offset]);
  if (!bytes.empty()) evictLine(bytes.back());
  awaitEvictions();
}

}  // namespace ks
