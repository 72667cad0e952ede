// Ends a test with the diagnostic of a call that should have worked.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "ir/diagnostic.h"

namespace ks::test {

template <typename T>
T must(Result<T> result) {
  if (!result) FAIL(result.error().render());
  return std::move(result).value();
}

}  // namespace ks::test
