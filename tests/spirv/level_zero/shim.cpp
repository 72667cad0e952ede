// Level Zero's loader and a driver, made of the first OpenCL device, so that the back end's calls really run.
//
// It takes the liberties that a driver may take: commands run only when the host waits for them, those
// between two barriers in reverse order, new memory holds rubbish, and the clock is narrow.

#define CL_TARGET_OPENCL_VERSION 300
#include <algorithm>
#include <cstring>
#include <functional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <CL/cl.h>

#include "device/level_zero/abi.h"

namespace ks::level_zero {

using Command = std::function<bool(cl_command_queue)>;

struct ZeDevice {
  std::string_view name;
  uint32_t flags = 0;
  uint32_t moduleFlags = 0;
  cl_device_id real = nullptr;
};

struct ZeDriver {
  ZeDevice whole{.name = "Shim over OpenCL", .moduleFlags = kModuleHasFloat64 | kModuleHasInt64Atomics};
  ZeDevice integrated{.name = "Shim without f64", .flags = kDeviceIsIntegrated};
};

struct ZeContext {
  cl_context real = nullptr;
  std::set<void*> allocations;
};

struct ZeList {
  std::vector<std::vector<Command>> stretches{1};  // Between barriers.
  bool isClosed = false;
};

struct ZeQueue {
  cl_command_queue real = nullptr;
  std::vector<ZeList*> submitted;
};

struct ZeModule {
  cl_program real = nullptr;
  ZeContext* context = nullptr;
};

struct ZeBuildLog {
  std::string text;
};

struct ZeKernel {
  cl_kernel real = nullptr;
  ZeContext* context = nullptr;
  size_t groupSize = 0;
};

struct ZeEventPool {
  EventPoolDesc desc;
};

struct ZeEvent {
  cl_event real = nullptr;  // Once it is signalled.
};

namespace {

constexpr uint32_t kComputeGroup = 1;  // Group 0 only copies.
constexpr uint32_t kMostGroups = 5;
constexpr uint64_t kNanosecondsInTick = 50;
constexpr uint32_t kClockBits = 32;

Status statusOf(bool ok, Status otherwise = Status::InvalidArgument) {
  return ok ? Status::Success : otherwise;
}

template <typename Object>
Status give(Object object, Object** result) {
  *result = new Object(std::move(object));
  return Status::Success;
}

template <typename Object>
Status destroy(Object* object) {
  delete object;
  return Status::Success;
}

template <typename Item>
Status giveList(std::vector<Item> all, uint32_t* count, Item* items) {
  *count = items == nullptr ? all.size() : std::min<uint32_t>(*count, all.size());
  if (items != nullptr) std::copy_n(all.begin(), *count, items);
  return Status::Success;
}

Status append(ZeList* list, Command command) {
  list->stretches.back().push_back(std::move(command));
  return statusOf(!list->isClosed);
}

cl_device_id firstOpenClDevice() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) return nullptr;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return device;
}

uint64_t ticksAt(cl_event event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, nullptr);
  return nanoseconds / kNanosecondsInTick % (uint64_t{1} << kClockBits);
}

}  // namespace

extern "C" {

// A definition that differs from the back end's idea of it does not compile.
#define KS_DECLARE(name, ...) Status ze##name(__VA_ARGS__);
KS_LEVEL_ZERO_FUNCTIONS(KS_DECLARE)
#undef KS_DECLARE

// Drivers and devices

Status zeInit(uint32_t /*flags*/) { return statusOf(firstOpenClDevice() != nullptr, Status::Uninitialized); }

Status zeDriverGet(uint32_t* count, ZeDriver** drivers) {
  static ZeDriver driver;
  driver.whole.real = driver.integrated.real = firstOpenClDevice();
  return giveList({&driver}, count, drivers);
}

Status zeDeviceGet(ZeDriver* driver, uint32_t* count, ZeDevice** devices) {
  return giveList({&driver->integrated, &driver->whole}, count, devices);
}

Status zeDeviceGetProperties(ZeDevice* device, DeviceProperties* properties) {
  *properties = {.type = kDeviceTypeCpu,
                 .flags = device->flags,
                 .maxMemAllocSize = 1 << 26,
                 .numSubslicesPerSlice = 3,
                 .numSlices = 2,
                 .timerResolution = kNanosecondsInTick,
                 .kernelTimestampValidBits = kClockBits};
  std::ranges::copy(device->name, properties->name.begin());
  return Status::Success;
}

Status zeDeviceGetComputeProperties(ZeDevice* /*device*/, DeviceComputeProperties* properties) {
  *properties = {.maxTotalGroupSize = 512,
                 .maxGroupSize = {256, 256, 256},
                 .maxGroupCount = {kMostGroups, 1, 1},
                 .maxSharedLocalMemory = 1 << 16,
                 .numSubGroupSizes = 2,
                 .subGroupSizes = {8, 16}};
  return Status::Success;
}

Status zeDeviceGetModuleProperties(ZeDevice* device, DeviceModuleProperties* properties) {
  *properties = {.spirvVersionSupported = 1 << 16 | 2,
                 .flags = device->moduleFlags,
                 .fp32flags = kFloatsKeepDenormals | kFloatsRoundDivideAndSqrt,
                 .maxArgumentsSize = 512};
  return Status::Success;
}

Status zeDeviceGetCommandQueueGroupProperties(ZeDevice* /*device*/, uint32_t* count,
                                              CommandQueueGroupProperties* groups) {
  return giveList({{.numQueues = 1}, {.flags = kQueueGroupComputes, .numQueues = 1}}, count, groups);
}

// Contexts and memory

Status zeContextCreate(ZeDriver* driver, const ContextDesc* /*desc*/, ZeContext** context) {
  return give({.real = clCreateContext(nullptr, 1, &driver->whole.real, nullptr, nullptr, nullptr)}, context);
}

Status zeContextDestroy(ZeContext* context) {
  clReleaseContext(context->real);
  return destroy(context);
}

Status zeMemAllocDevice(ZeContext* context, const DeviceMemAllocDesc* /*desc*/, size_t bytes,
                        size_t alignment, ZeDevice* /*device*/, void** address) {
  *address = clSVMAlloc(context->real, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, alignment);
  if (*address == nullptr) return Status::OutOfDeviceMemory;
  std::memset(*address, 0xa5, bytes);
  context->allocations.insert(*address);
  return Status::Success;
}

Status zeMemFree(ZeContext* context, void* address) {
  clSVMFree(context->real, address);
  return statusOf(context->allocations.erase(address) == 1);
}

// Commands

Status zeCommandQueueCreate(ZeContext* context, ZeDevice* device, const CommandQueueDesc* desc,
                            ZeQueue** queue) {
  if (desc->ordinal != kComputeGroup) return Status::InvalidArgument;
  const std::array<cl_queue_properties, 3> profiling{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  return give(
      {.real = clCreateCommandQueueWithProperties(context->real, device->real, profiling.data(), nullptr)},
      queue);
}

Status zeCommandQueueDestroy(ZeQueue* queue) {
  clReleaseCommandQueue(queue->real);
  return destroy(queue);
}

Status zeCommandQueueExecuteCommandLists(ZeQueue* queue, uint32_t count, ZeList** lists, void* /*fence*/) {
  queue->submitted.insert(queue->submitted.end(), lists, lists + count);
  return statusOf(std::ranges::all_of(queue->submitted, &ZeList::isClosed));
}

Status zeCommandQueueSynchronize(ZeQueue* queue, uint64_t /*timeout*/) {
  for (const ZeList* list : std::exchange(queue->submitted, {})) {
    for (const std::vector<Command>& stretch : list->stretches) {
      for (const Command& command : std::views::reverse(stretch)) {
        if (!command(queue->real) || clFinish(queue->real) != CL_SUCCESS) return Status::DeviceLost;
      }
    }
  }
  return Status::Success;
}

Status zeCommandListCreate(ZeContext* /*context*/, ZeDevice* /*device*/, const CommandListDesc* desc,
                           ZeList** list) {
  return desc->commandQueueGroupOrdinal == kComputeGroup ? give({}, list) : Status::InvalidArgument;
}

Status zeCommandListDestroy(ZeList* list) { return destroy(list); }
Status zeCommandListClose(ZeList* list) { return statusOf(!std::exchange(list->isClosed, true)); }

Status zeCommandListReset(ZeList* list) {
  *list = {};
  return Status::Success;
}

Status zeCommandListAppendBarrier(ZeList* list, ZeEvent* /*signal*/, uint32_t /*count*/,
                                  ZeEvent** /*waits*/) {
  list->stretches.emplace_back();
  return statusOf(!list->isClosed);
}

Status zeCommandListAppendMemoryCopy(ZeList* list, void* to, const void* from, size_t bytes,
                                     ZeEvent* /*signal*/, uint32_t /*count*/, ZeEvent** /*waits*/) {
  return append(list, [=](cl_command_queue) { return std::memcpy(to, from, bytes) != nullptr; });
}

Status zeCommandListAppendMemoryFill(ZeList* list, void* to, const void* pattern, size_t patternBytes,
                                     size_t bytes, ZeEvent* /*signal*/, uint32_t /*count*/,
                                     ZeEvent** /*waits*/) {
  return append(list, [=](cl_command_queue queue) {
    return clEnqueueSVMMemFill(queue, to, pattern, patternBytes, bytes, 0, nullptr, nullptr) == CL_SUCCESS;
  });
}

Status zeCommandListAppendLaunchKernel(ZeList* list, ZeKernel* kernel, const GroupCount* groups,
                                       ZeEvent* signal, uint32_t /*count*/, ZeEvent** /*waits*/) {
  const auto [x, y, z] = *groups;
  if (x == 0 || x > kMostGroups || y != 1 || z != 1) return Status::InvalidArgument;
  return append(list, [kernel, signal, threads = x * kernel->groupSize](cl_command_queue queue) {
    if (signal != nullptr && signal->real != nullptr) return false;
    return clEnqueueNDRangeKernel(queue, kernel->real, 1, nullptr, &threads, &kernel->groupSize, 0, nullptr,
                                  signal != nullptr ? &signal->real : nullptr) == CL_SUCCESS;
  });
}

// Modules and kernels

Status zeModuleCreate(ZeContext* context, ZeDevice* device, const ModuleDesc* desc, ZeModule** module,
                      ZeBuildLog** log) {
  std::string flags = desc->buildFlags;
  if (flags.starts_with("-ze-")) flags.replace(1, 2, "cl");
  cl_program program = clCreateProgramWithIL(context->real, desc->inputModule, desc->inputSize, nullptr);
  const bool built = program != nullptr &&
                     clBuildProgram(program, 1, &device->real, flags.c_str(), nullptr, nullptr) == CL_SUCCESS;
  give({built ? "" : "shim: OpenCL refused the module"}, log);
  return built ? give({program, context}, module) : Status::ModuleBuildFailure;
}

Status zeModuleDestroy(ZeModule* module) {
  clReleaseProgram(module->real);
  return destroy(module);
}

Status zeModuleBuildLogGetString(ZeBuildLog* log, size_t* bytes, char* text) {
  if (text != nullptr) std::memcpy(text, log->text.c_str(), std::min(*bytes, log->text.size() + 1));
  *bytes = log->text.size() + 1;
  return Status::Success;
}

Status zeModuleBuildLogDestroy(ZeBuildLog* log) { return destroy(log); }

Status zeKernelCreate(ZeModule* module, const KernelDesc* desc, ZeKernel** kernel) {
  cl_kernel real = clCreateKernel(module->real, desc->kernelName, nullptr);
  return real != nullptr ? give({real, module->context}, kernel) : Status::InvalidKernelName;
}

Status zeKernelDestroy(ZeKernel* kernel) {
  clReleaseKernel(kernel->real);
  return destroy(kernel);
}

Status zeKernelSetGroupSize(ZeKernel* kernel, uint32_t x, uint32_t y, uint32_t z) {
  kernel->groupSize = x;
  return statusOf(x > 0 && y == 1 && z == 1, Status::InvalidGroupSize);
}

Status zeKernelSetArgumentValue(ZeKernel* kernel, uint32_t index, size_t bytes, const void* value) {
  void* address = bytes == sizeof(void*) ? *static_cast<void* const*>(value) : nullptr;
  const bool isMemory = kernel->context->allocations.contains(address);
  return statusOf((isMemory ? clSetKernelArgSVMPointer(kernel->real, index, address)
                            : clSetKernelArg(kernel->real, index, bytes, value)) == CL_SUCCESS);
}

// Events

Status zeEventPoolCreate(ZeContext* /*context*/, const EventPoolDesc* desc, uint32_t /*count*/,
                         ZeDevice** /*devices*/, ZeEventPool** pool) {
  return give({*desc}, pool);
}

Status zeEventPoolDestroy(ZeEventPool* pool) { return destroy(pool); }

Status zeEventCreate(ZeEventPool* pool, const EventDesc* desc, ZeEvent** event) {
  const bool fits = desc->index < pool->desc.count && (pool->desc.flags & kEventPoolHasTimestamps) != 0;
  return fits ? give({}, event) : Status::InvalidArgument;
}

Status zeEventHostReset(ZeEvent* event) {
  if (event->real != nullptr) clReleaseEvent(std::exchange(event->real, nullptr));
  return Status::Success;
}

Status zeEventDestroy(ZeEvent* event) {
  zeEventHostReset(event);
  return destroy(event);
}

Status zeEventQueryKernelTimestamp(ZeEvent* event, KernelTimestampResult* stamps) {
  if (event->real == nullptr) return Status::InvalidArgument;
  *stamps = {.globalStart = ticksAt(event->real, CL_PROFILING_COMMAND_START),
             .globalEnd = ticksAt(event->real, CL_PROFILING_COMMAND_END)};
  return Status::Success;
}

}  // extern "C"
}  // namespace ks::level_zero
