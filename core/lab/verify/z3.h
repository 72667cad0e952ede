/// Z3, which is loaded when the first proof needs it, and spoken to in SMT-LIB.
#pragma once

#include <memory>
#include <string>

#include "ir/diagnostic.h"

namespace ks::verifier {

/// For one thread at a time.
class Z3 {
 public:
  /// Fails if Kernelscope was built without Z3, or its library is gone.
  static Result<std::unique_ptr<Z3>> open();
  virtual ~Z3() = default;

  [[nodiscard]] virtual std::string version() const = 0;
  /// Runs commands, and returns what they print.
  virtual std::string run(const std::string& commands) = 0;
};

}  // namespace ks::verifier
