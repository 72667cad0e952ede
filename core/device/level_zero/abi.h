/// The part of Level Zero 1.0's binary interface that the back end uses, so that building needs no SDK.
///
/// Each struct is laid out like the `ze_..._t` of the same name, and starts with the number of its type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ks::level_zero {

enum class Status : uint32_t {
  Success = 0,
  DeviceLost = 0x70000001,
  OutOfHostMemory = 0x70000002,
  OutOfDeviceMemory = 0x70000003,
  ModuleBuildFailure = 0x70000004,
  Uninitialized = 0x78000001,
  InvalidArgument = 0x78000004,
  InvalidKernelName = 0x78000011,
  InvalidGroupSize = 0x78000013,
};

// What handles point to.
struct ZeDriver;
struct ZeDevice;
struct ZeContext;
struct ZeQueue;
struct ZeList;
struct ZeModule;
struct ZeBuildLog;
struct ZeKernel;
struct ZeEventPool;
struct ZeEvent;

inline constexpr uint32_t kDeviceTypeGpu = 1;
inline constexpr uint32_t kDeviceTypeCpu = 2;
inline constexpr uint32_t kDeviceIsIntegrated = 1U << 0;
inline constexpr uint32_t kModuleHasFloat64 = 1U << 1;
inline constexpr uint32_t kModuleHasInt64Atomics = 1U << 2;
inline constexpr uint32_t kFloatsKeepDenormals = 1U << 0;
inline constexpr uint32_t kFloatsRoundDivideAndSqrt = 1U << 6;
inline constexpr uint32_t kQueueGroupComputes = 1U << 0;
inline constexpr uint32_t kEventPoolIsHostVisible = 1U << 0;
inline constexpr uint32_t kEventPoolHasTimestamps = 1U << 2;
inline constexpr uint32_t kEventScopeHost = 1U << 2;

struct DeviceProperties {
  uint32_t stype = 0x3;
  void* next = nullptr;
  uint32_t type = 0;
  uint32_t vendorId = 0;
  uint32_t deviceId = 0;
  uint32_t flags = 0;
  uint32_t subdeviceId = 0;
  uint32_t coreClockRate = 0;
  uint64_t maxMemAllocSize = 0;
  uint32_t maxHardwareContexts = 0;
  uint32_t maxCommandQueuePriority = 0;
  uint32_t numThreadsPerEu = 0;
  uint32_t physicalEuSimdWidth = 0;
  uint32_t numEusPerSubslice = 0;
  uint32_t numSubslicesPerSlice = 0;
  uint32_t numSlices = 0;
  uint64_t timerResolution = 0;  ///< Nanoseconds in a tick.
  uint32_t timestampValidBits = 0;
  uint32_t kernelTimestampValidBits = 0;
  std::array<uint8_t, 16> uuid{};
  std::array<char, 256> name{};
};

struct DeviceComputeProperties {
  uint32_t stype = 0x4;
  void* next = nullptr;
  uint32_t maxTotalGroupSize = 0;
  std::array<uint32_t, 3> maxGroupSize{};
  std::array<uint32_t, 3> maxGroupCount{};
  uint32_t maxSharedLocalMemory = 0;
  uint32_t numSubGroupSizes = 0;
  std::array<uint32_t, 8> subGroupSizes{};
};

struct DeviceModuleProperties {
  uint32_t stype = 0x5;
  void* next = nullptr;
  uint32_t spirvVersionSupported = 0;  ///< The major version in the upper half. 0 for none.
  uint32_t flags = 0;
  uint32_t fp16flags = 0;
  uint32_t fp32flags = 0;
  uint32_t fp64flags = 0;
  uint32_t maxArgumentsSize = 0;
  uint32_t printfBufferSize = 0;
  std::array<uint8_t, 16> nativeKernelSupported{};
};

struct CommandQueueGroupProperties {
  uint32_t stype = 0x6;
  void* next = nullptr;
  uint32_t flags = 0;
  size_t maxMemoryFillPatternSize = 0;
  uint32_t numQueues = 0;
};

struct ContextDesc {
  uint32_t stype = 0xd;
  const void* next = nullptr;
  uint32_t flags = 0;
};

struct CommandQueueDesc {
  uint32_t stype = 0xe;
  const void* next = nullptr;
  uint32_t ordinal = 0;
  uint32_t index = 0;
  uint32_t flags = 0;
  uint32_t mode = 0;
  uint32_t priority = 0;
};

struct CommandListDesc {
  uint32_t stype = 0xf;
  const void* next = nullptr;
  uint32_t commandQueueGroupOrdinal = 0;
  uint32_t flags = 0;
};

struct EventPoolDesc {
  uint32_t stype = 0x10;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint32_t count = 0;
};

struct EventDesc {
  uint32_t stype = 0x11;
  const void* next = nullptr;
  uint32_t index = 0;
  uint32_t signal = 0;
  uint32_t wait = 0;
};

struct DeviceMemAllocDesc {
  uint32_t stype = 0x15;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint32_t ordinal = 0;
};

struct ModuleDesc {
  uint32_t stype = 0x1b;
  const void* next = nullptr;
  uint32_t format = 0;  ///< 0 is SPIR-V.
  size_t inputSize = 0;
  const void* inputModule = nullptr;
  const char* buildFlags = nullptr;
  const void* constants = nullptr;
};

struct KernelDesc {
  uint32_t stype = 0x1d;
  const void* next = nullptr;
  uint32_t flags = 0;
  const char* kernelName = nullptr;
};

using GroupCount = std::array<uint32_t, 3>;

struct KernelTimestampResult {
  uint64_t globalStart = 0;
  uint64_t globalEnd = 0;
  uint64_t contextStart = 0;
  uint64_t contextEnd = 0;
};

/// Each function's name after `ze`, and its parameters. All return a Status. Every command ends with the
/// event that it signals, and a list of those that it waits for.
// clang-format off
#define KS_LEVEL_ZERO_FUNCTIONS(X)                                                                          \
  X(Init, uint32_t)                                                                                         \
  X(DriverGet, uint32_t*, ZeDriver**)                                                                       \
  X(DeviceGet, ZeDriver*, uint32_t*, ZeDevice**)                                                            \
  X(DeviceGetProperties, ZeDevice*, DeviceProperties*)                                                      \
  X(DeviceGetComputeProperties, ZeDevice*, DeviceComputeProperties*)                                        \
  X(DeviceGetModuleProperties, ZeDevice*, DeviceModuleProperties*)                                          \
  X(DeviceGetCommandQueueGroupProperties, ZeDevice*, uint32_t*, CommandQueueGroupProperties*)               \
  X(ContextCreate, ZeDriver*, const ContextDesc*, ZeContext**)                                              \
  X(ContextDestroy, ZeContext*)                                                                             \
  X(CommandQueueCreate, ZeContext*, ZeDevice*, const CommandQueueDesc*, ZeQueue**)                          \
  X(CommandQueueDestroy, ZeQueue*)                                                                          \
  X(CommandQueueExecuteCommandLists, ZeQueue*, uint32_t, ZeList**, void*)                                   \
  X(CommandQueueSynchronize, ZeQueue*, uint64_t)                                                            \
  X(CommandListCreate, ZeContext*, ZeDevice*, const CommandListDesc*, ZeList**)                             \
  X(CommandListDestroy, ZeList*)                                                                            \
  X(CommandListClose, ZeList*)                                                                              \
  X(CommandListReset, ZeList*)                                                                              \
  X(CommandListAppendBarrier, ZeList*, ZeEvent*, uint32_t, ZeEvent**)                                       \
  X(CommandListAppendMemoryCopy, ZeList*, void*, const void*, size_t, ZeEvent*, uint32_t, ZeEvent**)        \
  X(CommandListAppendMemoryFill, ZeList*, void*, const void*, size_t, size_t, ZeEvent*, uint32_t, ZeEvent**) \
  X(CommandListAppendLaunchKernel, ZeList*, ZeKernel*, const GroupCount*, ZeEvent*, uint32_t, ZeEvent**)    \
  X(MemAllocDevice, ZeContext*, const DeviceMemAllocDesc*, size_t, size_t, ZeDevice*, void**)               \
  X(MemFree, ZeContext*, void*)                                                                             \
  X(ModuleCreate, ZeContext*, ZeDevice*, const ModuleDesc*, ZeModule**, ZeBuildLog**)                       \
  X(ModuleDestroy, ZeModule*)                                                                               \
  X(ModuleBuildLogGetString, ZeBuildLog*, size_t*, char*)                                                   \
  X(ModuleBuildLogDestroy, ZeBuildLog*)                                                                     \
  X(KernelCreate, ZeModule*, const KernelDesc*, ZeKernel**)                                                 \
  X(KernelDestroy, ZeKernel*)                                                                               \
  X(KernelSetGroupSize, ZeKernel*, uint32_t, uint32_t, uint32_t)                                            \
  X(KernelSetArgumentValue, ZeKernel*, uint32_t, size_t, const void*)                                       \
  X(EventPoolCreate, ZeContext*, const EventPoolDesc*, uint32_t, ZeDevice**, ZeEventPool**)                 \
  X(EventPoolDestroy, ZeEventPool*)                                                                         \
  X(EventCreate, ZeEventPool*, const EventDesc*, ZeEvent**)                                                 \
  X(EventDestroy, ZeEvent*)                                                                                 \
  X(EventHostReset, ZeEvent*)                                                                               \
  X(EventQueryKernelTimestamp, ZeEvent*, KernelTimestampResult*)
// clang-format on

}  // namespace ks::level_zero
