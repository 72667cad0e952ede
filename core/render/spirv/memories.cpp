#include "render/spirv/memories.h"

#include <algorithm>

#include "render/contract.h"
#include "render/workgroup.h"

namespace ks::spirv {
namespace {

using enum spv::Op;

/// As much as a thread of an NVIDIA GPU can have. Vulkan has no limit to ask for, and drivers crash beyond
/// theirs.
constexpr int64_t kMaxPrivateBytes = int64_t{512} * 1024;

/// An access chain takes any integer for a signed one, which a large u8 or u16 is not.
Value widened(Scalars& scalars, Value offset) {
  return offset.dtype.bits() < 32 ? scalars.cast(offset, kI32) : offset;
}

}  // namespace

Result<> Memories::declare(const Signature& signature) {
  const LinearKernel& kernel = signature.kernel;
  for (const Node memory : kernel.locals) KS_TRY(declarePrivate(kernel, memory));
  for (const Node memory : kernel.registers) KS_TRY(declarePrivate(kernel, memory));
  for (const Node memory : kernel.shared) {
    flavour_.builder().setOrigin(memory.id());
    // An array cannot be empty.
    flavour_.declareShared(memory, std::max<int64_t>(constantElements(memory).value(), 1),
                           signature.uses.at(memory));
  }
  return {};
}

Result<> Memories::declarePrivate(const LinearKernel& kernel, Node memory) {
  const std::string hint = "stage it in smaller tiles of a fixed size, or in a kernel of its own";
  const std::optional<int64_t> length = constantElements(memory);
  if (!length) return cannotRender(kernel, memory, "a SPIR-V variable cannot have a run-time size", hint);
  if (*length > kMaxPrivateBytes / memory.dtype().bytes()) {
    const auto reason = fmt::format("one thread's variable can have at most {} bytes", kMaxPrivateBytes);
    return cannotRender(kernel, memory, reason, hint);
  }
  Builder& builder = flavour_.builder();
  Scalars& scalars = flavour_.scalars();
  builder.setOrigin(memory.id());
  const Id element = scalars.type(memory.dtype());
  const Id array =
      builder.type(OpTypeArray, {element, scalars.integer(kU32, std::max<int64_t>(*length, 1)).id});
  privates_[memory] = builder.variable(spv::StorageClass::Function, array);
  flavour_.name(privates_[memory], memory.name());
  return {};
}

/// A driver keeps a thread's own arrays in registers, where a vector would gain nothing.
bool Memories::movesAtOnce(Node memory, int lanes) const {
  return privates_.contains(memory) ? lanes == 1 : flavour_.movesAtOnce(memory, lanes);
}

Id Memories::pointer(Node memory, Value offset, int lanes) {
  offset = widened(flavour_.scalars(), offset);
  if (!privates_.contains(memory)) return flavour_.pointer(memory, offset, lanes);
  Builder& builder = flavour_.builder();
  const Id type = builder.pointerTo(spv::StorageClass::Function, flavour_.scalars().type(memory.dtype()));
  return builder.compute(OpAccessChain, type, {privates_.at(memory), offset.id});
}

Operands Memories::accessOperands(Node memory, int lanes) const {
  return privates_.contains(memory) ? Operands()
                                    : flavour_.accessOperands(storedType(memory).withLanes(lanes));
}

Value Memories::offsetOfLane(Value offset, int lane) {
  if (lane == 0) return offset;
  Scalars& scalars = flavour_.scalars();
  offset = widened(scalars, offset);
  return scalars.compute(OpIAdd, offset.dtype, {offset.id, scalars.integer(offset.dtype, lane).id});
}

Value Memories::load(Node memory, Value offset, DType dtype) {
  if (!movesAtOnce(memory, dtype.lanes)) {
    std::vector<Value> lanes(dtype.lanes);
    for (int lane = 0; lane < dtype.lanes; ++lane) {
      lanes[lane] = load(memory, offsetOfLane(offset, lane), dtype.element());
    }
    return flavour_.vectors().pack(lanes);
  }
  const DType stored = storedType(memory).withLanes(dtype.lanes);
  const Id from = pointer(memory, offset, dtype.lanes);
  const Id loaded = flavour_.builder().compute(OpLoad, flavour_.vectors().type(stored),
                                               {from, accessOperands(memory, dtype.lanes)});
  return dtype.isVector() ? Value{loaded, dtype} : flavour_.scalars().cast({loaded, stored}, dtype);
}

void Memories::store(Node memory, Value offset, Value value) {
  const int lanes = value.dtype.lanes;
  if (!movesAtOnce(memory, lanes)) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Value element = flavour_.vectors().lane(value, lane);
      store(memory, offsetOfLane(offset, lane), element);
    }
    return;
  }
  const Value stored = lanes > 1 ? value : flavour_.scalars().cast(value, storedType(memory));
  flavour_.builder().emit(OpStore,
                          {pointer(memory, offset, lanes), stored.id, accessOperands(memory, lanes)});
}

}  // namespace ks::spirv
