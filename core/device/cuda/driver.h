/// NVIDIA's driver, loaded when a card is opened.
#pragma once

#include "device/cuda/api.h"
#include "device/worker/driver.h"

namespace ks::cuda {

struct Driver : Api {
  Driver();

  /// "cannot ATTEMPT: the driver's reason".
  [[nodiscard]] std::string explain(Status status, std::string_view attempt) const;
  /// Throws that, unless the call went well.
  void check(Status status, std::string_view attempt, std::string_view hint = {}) const;
};

}  // namespace ks::cuda
