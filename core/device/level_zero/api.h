/// The Level Zero loader, opened at run time, and the functions that it offers.
#pragma once

#include "device/level_zero/abi.h"
#include "device/worker/driver.h"

namespace ks::level_zero {

/// Throws "cannot ATTEMPT: why" unless the call succeeded.
void check(Status status, std::string_view attempt);

struct Api {
  /// Also starts the drivers.
  Api();

#define KS_DECLARE(name, ...) Status (*ze##name)(__VA_ARGS__) = nullptr;
  KS_LEVEL_ZERO_FUNCTIONS(KS_DECLARE)
#undef KS_DECLARE
};

/// Calls a `ze...Create` function, whose last parameter is its result, and pairs that with `destroy`.
template <typename Create, typename Handle, typename... Arguments>
Owned<Handle> make(std::string_view attempt, Create create, Status (*destroy)(Handle),
                   Arguments... arguments) {
  Handle handle = nullptr;
  check(create(arguments..., &handle), attempt);
  return {handle, destroy};
}

}  // namespace ks::level_zero
