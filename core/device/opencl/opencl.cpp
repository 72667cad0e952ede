#include "device/opencl/opencl.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <ranges>

#include <fmt/format.h>

#include "device/opencl/adapter.h"
#include "device/worker/kernel_module.h"

namespace ks {
namespace opencl {
namespace {

struct Loaded {
  Owned<cl_program> program;
  std::vector<Owned<cl_kernel>> kernels;
};

class OpenClBackend final : public DriverBackend {
 public:
  explicit OpenClBackend(size_t ordinal) : adapter_(findAdapter(api_, ordinal)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("{}, {}{}{}", adapter_.name, adapter_.version,
                       simulated() ? ", a software driver" : "",
                       describeFloats((adapter_.floats & CL_FP_DENORM) != 0, adapter_.roundsCorrectly()));
  }
  [[nodiscard]] bool simulated() const override { return adapter_.isSoftware(); }
  [[nodiscard]] std::optional<Target> target() const override { return gpuTarget("opencl", adapter_.limits); }

 private:
  /// This is slow, and not needed to say what the device is.
  void openQueue() {
    const std::string attempt = "open " + adapter_.name;
    const std::array<cl_context_properties, 3> platform{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(adapter_.platform), 0};
    context_ = make(attempt, api_.clCreateContext, api_.clReleaseContext, platform.data(), 1U,
                    &adapter_.handle, nullptr, nullptr);
    const std::array<cl_queue_properties, 3> profiling{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue_ = make(attempt, api_.clCreateCommandQueueWithProperties, api_.clReleaseCommandQueue,
                  context_.get(), adapter_.handle, profiling.data());
  }

  void load(const Module& module) override {
    checkKernelModule(module, adapter_.name, adapter_.features);
    if (!queue_) openQueue();
    auto& [program, kernels] = modules_[module.side];
    kernels.clear();
    buffers_.clear();
    program = make("load the module", api_.clCreateProgramWithIL, api_.clReleaseProgram, context_.get(),
                   module.words.data(), std::span(module.words).size_bytes());
    build(program.get());
    for (const std::string& entry : module.entries) {
      kernels.push_back(make(fmt::format("find the kernel '{}'", entry), api_.clCreateKernel,
                             api_.clReleaseKernel, program.get(), entry.c_str()));
    }
  }

  void build(cl_program program) const {
    const char* options = adapter_.roundsCorrectly() ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    const cl_int status = api_.clBuildProgram(program, 1, &adapter_.handle, options, nullptr, nullptr);
    if (status == CL_SUCCESS) return;
    const auto log =
        queryList<std::string>(api_.clGetProgramBuildInfo, program, adapter_.handle, CL_PROGRAM_BUILD_LOG);
    if (!log.empty()) throw DriverFailure("the driver cannot build the module:\n" + log);
    check(status, "build the module");
  }

  void allocate() override {
    checkBufferSizes(plan(), adapter_.name, adapter_.mostBufferBytes);
    checkArgumentCounts(plan(), adapter_.name, adapter_.mostArgumentBytes);
    buffers_.clear();
    for (const BufferPlan& buffer : plan().buffers) buffers_.push_back(zeros(buffer.bytes));
    check(api_.clFinish(queue_.get()), "fill the buffers");
    for (const Launch& launch : plan().launches) setArguments(launch);
  }

  [[nodiscard]] Owned<cl_mem> zeros(size_t wanted) const {
    const size_t bytes = std::max<size_t>(wanted, 1);  // A buffer cannot be empty.
    const std::string attempt = fmt::format("allocate {} bytes", bytes);
    Owned<cl_mem> buffer = make(attempt, api_.clCreateBuffer, api_.clReleaseMemObject, context_.get(),
                                cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
    const std::byte zero{};
    check(api_.clEnqueueFillBuffer(queue_.get(), buffer.get(), &zero, 1, 0, bytes, 0, nullptr, nullptr),
          attempt);
    return buffer;
  }

  [[nodiscard]] cl_kernel kernelOf(const Launch& launch) const {
    return modules_[launch.side].kernels[launch.entry].get();
  }

  void setArguments(const Launch& launch) const {
    cl_uint index = 0;
    const auto pass = [&]<typename Value>(Value value) {
      check(api_.clSetKernelArg(kernelOf(launch), index++, sizeof(Value), static_cast<const void*>(&value)),
            "pass an argument");
    };
    for (const uint32_t buffer : launch.buffers) pass(buffers_[buffer].get());
    for (const int64_t size : launch.variables) pass(size);
  }

  void write(size_t buffer, std::span<const std::byte> bytes) override {
    check(api_.clEnqueueWriteBuffer(queue_.get(), buffers_[buffer].get(), CL_TRUE, 0, bytes.size(),
                                    bytes.data(), 0, nullptr, nullptr),
          "copy to the device");
  }

  void read(size_t buffer, std::span<std::byte> bytes) override {
    check(api_.clEnqueueReadBuffer(queue_.get(), buffers_[buffer].get(), CL_TRUE, 0, bytes.size(),
                                   bytes.data(), 0, nullptr, nullptr),
          "copy from the device");
  }

  void run(size_t position) override { await(enqueue(position).get()); }

  double runTimed(std::span<const size_t> positions) override {
    std::vector<Owned<cl_event>> events;
    for (const size_t position : positions) events.push_back(enqueue(position));
    // The last one first, so that the host does not wake up between launches.
    for (const Owned<cl_event>& event : std::views::reverse(events)) await(event.get());
    const cl_ulong start = nanoseconds(events.front().get(), CL_PROFILING_COMMAND_START);
    return static_cast<double>(nanoseconds(events.back().get(), CL_PROFILING_COMMAND_END) - start) * 1e-6;
  }

  [[nodiscard]] Owned<cl_event> enqueue(size_t position) const {
    const Launch& launch = plan().launches[position];
    const auto local = static_cast<size_t>(launch.blockThreads);
    const size_t global = local * groupsFor(launch, std::numeric_limits<int64_t>::max());
    cl_event event = nullptr;
    check(api_.clEnqueueNDRangeKernel(queue_.get(), kernelOf(launch), 1, nullptr, &global, &local, 0, nullptr,
                                      &event),
          "launch the kernel");
    return {event, api_.clReleaseEvent};
  }

  void await(cl_event event) const { check(api_.clWaitForEvents(1, &event), "finish the kernel"); }

  [[nodiscard]] cl_ulong nanoseconds(cl_event event, cl_profiling_info moment) const {
    cl_ulong time = 0;
    check(api_.clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr),
          "read the device's clock");
    return time;
  }

  // Each depends on those above it, and so is destroyed before them.
  Api api_;
  Adapter adapter_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  std::vector<Owned<cl_mem>> buffers_;
  BySide<Loaded> modules_;
};

/// PoCL 7.1 puts barriers of its own into inner loops. Where it also compiles for workgroups of just one
/// thread, a loop inside a branch inside a loop then gives wrong results. No other driver reads these.
void keepPoclCorrect() {
  setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 0);
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

}  // namespace
}  // namespace opencl

Result<std::unique_ptr<Backend>> openOpenCl(size_t ordinal) {
  opencl::keepPoclCorrect();
  return attempt(
      [&]() -> std::unique_ptr<Backend> { return std::make_unique<opencl::OpenClBackend>(ordinal); });
}

}  // namespace ks
