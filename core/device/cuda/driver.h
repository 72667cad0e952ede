/// NVIDIA's driver, loaded when a card is opened, and ownership of its handles.
#pragma once

#include <string>
#include <utility>

#include "device/cuda/api.h"
#include "ir/diagnostic.h"

namespace ks::cuda {

struct Driver : Api {
  /// "cannot ATTEMPT: the driver's reason", unless the call went well.
  [[nodiscard]] Result<> check(Status status, std::string_view attempt) const;
};

/// The library stays loaded, because the driver's own threads run in it until the process ends.
Result<Driver> loadDriver();

/// A handle, and the driver's function that gives it back.
template <typename Handle>
class Owned {
 public:
  Owned() = default;
  Owned(Handle handle, Status (*release)(Handle)) : handle_(handle), release_(release) {}
  Owned(Owned&& other) noexcept : handle_(other.handle_), release_(std::exchange(other.release_, nullptr)) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(release_, other.release_);
    return *this;
  }
  ~Owned() {
    if (release_ != nullptr) release_(handle_);
  }

  explicit operator bool() const { return release_ != nullptr; }
  Handle operator*() const { return handle_; }

 private:
  Handle handle_{};
  Status (*release_)(Handle) = nullptr;
};

}  // namespace ks::cuda
