#include "device/vulkan/loop_guard.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace ks::vulkan {
namespace {

using enum spv::Op;
using spirv::Id;
using spirv::Instruction;
using spirv::Operands;
using spv::Decoration;

/// The guard's buffer.
struct Status {
  /// Read at run time, so that the driver cannot unroll the loop, and more than it peels off the front.
  uint32_t iterations = 8;
  uint32_t cutShort = 0;
};

bool isTypeDeclaration(spv::Op op) { return op >= OpTypeVoid && op <= OpTypeFunction; }

/// Copies a module and adds to it on the way.
class Patcher {
 public:
  Patcher(std::span<const uint32_t> header, std::span<const Instruction> module)
      : module_(module), words_(std::from_range, header) {}

  std::vector<uint32_t> patch(uint32_t binding) && {
    for (const Instruction& instruction : module_) {
      if (isTypeDeclaration(instruction.op) && block_ == 0) addDecorations(binding);
      if (instruction.op == OpFunction && uint_ == 0) addGlobals();
      if (instruction.op == OpReturn) addCheck();
      add(instruction.op, {instruction.operands});
    }
    return std::move(words_);
  }

 private:
  Id newId() { return words_[spirv::kIdBoundWord]++; }
  void add(spv::Op op, const Operands& operands) { spirv::encode(words_, op, operands); }

  Id compute(spv::Op op, Id type, const Operands& operands) {
    const Id id = newId();
    add(op, {type, id, operands});
    return id;
  }

  /// A module may declare each scalar type only once.
  Id type(spv::Op op, const Operands& operands) {
    for (const Instruction& known : module_) {
      if (known.op == op && std::ranges::equal(known.operands | std::views::drop(1), operands.words)) {
        return known.at(0);
      }
    }
    const Id id = newId();
    add(op, {id, operands});
    return id;
  }

  void addDecorations(uint32_t binding) {
    block_ = newId();
    status_ = newId();
    add(OpDecorate, {block_, Decoration::Block});
    add(OpMemberDecorate, {block_, 0U, Decoration::Offset, uint32_t{offsetof(Status, iterations)}});
    add(OpMemberDecorate, {block_, 1U, Decoration::Offset, uint32_t{offsetof(Status, cutShort)}});
    add(OpDecorate, {status_, Decoration::DescriptorSet, 0U});
    add(OpDecorate, {status_, Decoration::Binding, binding});
  }

  void addGlobals() {
    constexpr auto kStorage = spv::StorageClass::StorageBuffer;
    bool_ = type(OpTypeBool, {});
    uint_ = type(OpTypeInt, {32U, 0U});
    pointer_ = type(OpTypePointer, {kStorage, uint_});
    zero_ = compute(OpConstant, uint_, {0U});
    one_ = compute(OpConstant, uint_, {1U});
    add(OpTypeStruct, {block_, uint_, uint_});
    add(OpVariable, {type(OpTypePointer, {kStorage, block_}), status_, kStorage});
  }

  /// count = 0; do ++count; while (count < iterations); if (count != iterations) cutShort = 1;
  void addCheck() {
    const Id before = newId();
    const Id loop = newId();
    const Id after = newId();
    const Id report = newId();
    const Id done = newId();
    const Id count = newId();

    add(OpBranch, {before});
    add(OpLabel, {before});
    const Id iterations = compute(OpLoad, uint_, {compute(OpAccessChain, pointer_, {status_, zero_})});
    add(OpBranch, {loop});

    add(OpLabel, {loop});
    const Id previous = compute(OpPhi, uint_, {zero_, before, count, loop});
    add(OpIAdd, {uint_, count, previous, one_});
    const Id goesOn = compute(OpULessThan, bool_, {count, iterations});
    add(OpLoopMerge, {after, loop, spv::LoopControlMask::DontUnroll});
    add(OpBranchConditional, {goesOn, loop, after});

    add(OpLabel, {after});
    const Id cutShort = compute(OpINotEqual, bool_, {count, iterations});
    add(OpSelectionMerge, {done, spv::SelectionControlMask::MaskNone});
    add(OpBranchConditional, {cutShort, report, done});
    add(OpLabel, {report});
    add(OpStore, {compute(OpAccessChain, pointer_, {status_, one_}), one_});
    add(OpBranch, {done});
    add(OpLabel, {done});
  }

  std::span<const Instruction> module_;
  std::vector<uint32_t> words_;
  Id block_ = 0;
  Id status_ = 0;
  Id bool_ = 0;
  Id uint_ = 0;
  Id pointer_ = 0;
  Id zero_ = 0;
  Id one_ = 0;
};

}  // namespace

bool LoopGuard::isNeeded(const Adapter& adapter, const Needs& needs) {
  return needs.hasLoops && adapter.properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

std::vector<uint32_t> LoopGuard::addTo(std::span<const uint32_t> header, std::span<const Instruction> module,
                                       uint32_t binding) {
  return Patcher(header, module).patch(binding);
}

LoopGuard::LoopGuard(const Gpu& gpu, uint32_t binding)
    : binding_(binding), status_(gpu.hostBuffer(sizeof(Status))) {
  const Status fresh;
  std::memcpy(status_.mapped.data(), &fresh, sizeof fresh);
}

void LoopGuard::check() const {
  Status status;
  std::memcpy(&status, status_.mapped.data(), sizeof status);
  if (status.cutShort == 0) return;
  throw DriverFailure(
      "lavapipe stops a thread's loops after 65535 iterations in all, and this kernel needs more: "
      "use smaller sizes, share the long loop among more threads, or use another device");
}

}  // namespace ks::vulkan
