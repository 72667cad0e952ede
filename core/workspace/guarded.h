/// Keeps our own faults, and a lack of memory, from ending the program.
#pragma once

#include <exception>
#include <new>

#include "ir/diagnostic.h"

namespace ks {

/// What `work` returns, which is a `Result`, or else the diagnostic for what it throws.
template <typename Work>
auto guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory", "try smaller sizes");
  } catch (const std::exception& error) {
    return std::unexpected(
        Diagnostic{.message = error.what(),
                   .hint = "this is a fault in Kernelscope: please report it with this input",
                   .cause = Diagnostic::Cause::Internal});
  }
}

}  // namespace ks
