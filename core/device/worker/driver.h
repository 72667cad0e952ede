/// What the back ends that talk to a GPU's driver have in common.
#pragma once

#include <functional>
#include <stdexcept>

#include "device/worker/backend.h"

namespace ks {

/// Almost every call to a driver can fail, so those back ends throw, and `attempt` makes that a Diagnostic.
struct DriverFailure : std::runtime_error {
  explicit DriverFailure(const std::string& message, std::string hint = {})
      : runtime_error(message), hint(std::move(hint)) {}

  std::string hint;
};

template <typename Work>
auto attempt(const Work& work) -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const DriverFailure& failure) {
    return fail(failure.what(), failure.hint);
  }
}

/// A handle that is destroyed with its owner.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// A shared library that is opened at run time. It stays loaded, since a driver's threads may outlive us.
class DriverLibrary {
 public:
  /// `role` names it in messages: "the OpenCL loader". `hint` is for when it is missing.
  DriverLibrary(const char* file, std::string role, std::string hint = {});

  template <typename Function>
  void find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  void* handle_;
  std::string role_;
};

/// Throws unless `KIND:ordinal` is among the `count` devices that the drivers of `api` have found.
void checkOrdinal(std::string_view api, std::string_view kind, size_t ordinal, size_t count);
/// Throws if a buffer is larger than `device` allows.
void checkBufferSizes(const LaunchPlan& plan, std::string_view device, uint64_t mostBytes);
/// How many workgroups to launch. A kernel strides over its tasks, so there may be fewer than those.
uint32_t groupsFor(const Launch& launch, int64_t mostGroups);

/// What a driver says of its device.
struct GpuLimits {
  int64_t cores = 0;  ///< 0 if it does not say.
  int64_t blockThreads = 0;
  int64_t warpThreads = 0;
  int64_t sharedBytes = 0;
};

/// The generic target of that name, with these limits.
Target gpuTarget(std::string_view name, const GpuLimits& limits);

/// A back end whose buffers lie in a device's own memory. Its subclasses throw `DriverFailure`.
class DriverBackend : public Backend {
 public:
  Result<> compile(const Module& module) final;
  Result<> prepare(const LaunchPlan& plan) final;
  std::span<std::byte> memory(size_t buffer) final;
  Result<> toDevice(size_t buffer) final;
  Result<> toHost(size_t buffer) final;
  Result<> launch(size_t position) final;
  Result<double> time(Launches launches, int64_t repeats) final;

 protected:
  [[nodiscard]] const LaunchPlan& plan() const { return plan_; }

 private:
  virtual void load(const Module& module) = 0;
  /// Makes the buffers of `plan()`, fills them with zeros, and hands them to the kernels.
  virtual void allocate() = 0;
  /// These get all of a buffer's bytes, of which there is at least one.
  virtual void write(size_t buffer, std::span<const std::byte> bytes) = 0;
  virtual void read(size_t buffer, std::span<std::byte> bytes) = 0;
  virtual void run(size_t position) = 0;
  /// Runs these launches, at least one, in turn. Returns their milliseconds by the device's clock.
  virtual double runTimed(std::span<const size_t> positions) = 0;

  bool isCompiled_ = false;
  LaunchPlan plan_;
  std::vector<std::vector<std::byte>> hostCopies_;  ///< Each is empty until the host asks for it.
};

}  // namespace ks
