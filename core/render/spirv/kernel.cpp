#include "render/spirv/kernel.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "ir/build.h"
#include "render/contract.h"
#include "render/spirv/flow.h"

namespace ks::spirv {
namespace {

using enum spv::Op;
using spv::StorageClass;

constexpr int64_t kMaxI32 = std::numeric_limits<int32_t>::max();
/// As much as a thread of an NVIDIA GPU can have. Vulkan has no limit to ask for, and drivers crash beyond
/// theirs.
constexpr int64_t kMaxPrivateBytes = int64_t{512} * 1024;

bool isBuffer(Node memory) { return memory.is(Op::Param) || memory.is(Op::Buffer); }

/// The dtype of a memory's elements as they are stored. A SPIR-V bool has no size, so a buffer holds bytes.
DType storedType(Node memory) { return isBuffer(memory) && memory.dtype().isBool() ? kU8 : memory.dtype(); }

class KernelWriter {
 public:
  KernelWriter(Shader& shader, const LinearKernel& kernel)
      : shader_(shader), builder_(shader.builder()), scalars_(shader.scalars()), kernel_(kernel) {}

  Result<> write(std::string_view symbol) {
    const int64_t blockThreads = kernel_.blockThreads;
    if (blockThreads > kMaxI32) return cannotRender(kernel_, kernel_.kernel, "no workgroup is that large");

    builder_.setOrigin(kernel_.kernel.id());
    shader_.beginEntryPoint(symbol);
    declareBuffers();
    for (const Node memory : kernel_.locals) KS_TRY(declarePrivate(memory));
    for (const Node memory : kernel_.registers) KS_TRY(declarePrivate(memory));
    readSizes();
    for (const Node node : kernel_.order) KS_TRY(writeInstruction(node));
    builder_.setOrigin(kernel_.kernel.id());
    shader_.endEntryPoint(static_cast<uint32_t>(std::max<int64_t>(blockThreads, 1)));
    return {};
  }

 private:
  void declareBuffers() {
    std::unordered_set<Node> written;
    for (const Node node : kernel_.order) {
      if (node.is(Op::Store)) written.insert(memoryOf(node[0]));
    }
    uint32_t binding = 0;
    for (const Node buffer : kernel_.buffers) {
      builder_.setOrigin(buffer.id());
      define(buffer, {shader_.buffer(storedType(buffer), binding++, written.contains(buffer))});
    }
  }

  Result<> declarePrivate(Node memory) {
    constexpr std::string_view kHint = "stage it in smaller tiles of a fixed size, or in a kernel of its own";
    int64_t length = 1;
    for (const Node extent : memory.shape().sources()) {
      if (!extent.asInteger()) {
        return cannotRender(kernel_, memory, "a SPIR-V variable cannot have a run-time size",
                            std::string(kHint));
      }
      // An array cannot be empty.
      const int64_t count = std::max<int64_t>(extent.integer(), 1);
      if (count > kMaxPrivateBytes / memory.dtype().bytes() / length) {
        const auto reason = fmt::format("one thread's variable can have at most {} bytes", kMaxPrivateBytes);
        return cannotRender(kernel_, memory, reason, std::string(kHint));
      }
      length *= count;
    }
    builder_.setOrigin(memory.id());
    const Id element = scalars_.type(memory.dtype());
    const Id array = builder_.type(OpTypeArray, {element, scalars_.integer(kU32, length).id});
    define(memory, {builder_.variable(StorageClass::Function, array)});
    return {};
  }

  void readSizes() {
    if (kernel_.variables.empty()) return;
    builder_.setOrigin(kernel_.kernel.id());
    const Id sizes = shader_.pushConstants(static_cast<uint32_t>(kernel_.variables.size()));
    const Id pointerType = builder_.pointerTo(StorageClass::PushConstant, scalars_.type(kI64));
    int64_t member = 0;
    for (const Node size : kernel_.variables) {
      builder_.setOrigin(size.id());
      const Id pointer =
          builder_.compute(OpAccessChain, pointerType, {sizes, scalars_.integer(kI32, member++).id});
      define(size, scalars_.cast(scalars_.compute(OpLoad, kI64, {pointer}), size.dtype()));
    }
  }

  /// Gives a named node its value, and the value that name.
  void define(Node node, Value value) {
    values_[node] = value;
    shader_.name(value.id, node.name());
  }

  /// Constants are not in the linear order. Each is declared when it is first needed.
  void declareConstants(Node user) {
    for (const Node source : user.sources()) {
      if (!source.is(Op::Const) || values_.contains(source)) continue;
      builder_.setOrigin(source.id());
      const DType dtype = source.dtype();
      values_[source] =
          dtype.isFloat() ? scalars_.real(dtype, source.real()) : scalars_.integer(dtype, source.integer());
    }
  }

  Result<> writeInstruction(Node node) {
    declareConstants(node);
    builder_.setOrigin(node.id());
    switch (node.op()) {
      case Op::Range: openRange(node); return {};
      case Op::End: closeRanges(node); return {};
      case Op::Load: values_[node] = gatedLoad(node); return {};
      case Op::Store: gatedStore(node); return {};
      default: return writeElementwise(node);
    }
  }

  Result<> writeElementwise(Node node) {
    std::optional<Value> result;
    if (isElementwise(node.op())) {
      std::vector<Value> sources;
      for (const Node source : node.sources()) sources.push_back(values_.at(source));
      result = scalars_.elementwise(node, sources);
    }
    if (!result) return cannotRender(kernel_, node, "SPIR-V has no such instruction");
    values_[node] = *result;
    return {};
  }

  void openRange(Node range) {
    const DType dtype = range.dtype();
    if (range == kernel_.tasks) {
      openGrid(range);
    } else if (range.axisKind() == AxisKind::Block && range[0].integer() > 0) {
      define(range, scalars_.cast(shader_.builtIn(spv::BuiltIn::LocalInvocationId), dtype));
    } else {
      const Value start = scalars_.zero(dtype);
      loops_[range] = beginLoop(builder_, scalars_, start, values_.at(range[0]), scalars_.integer(dtype, 1));
      define(range, loops_[range].counter);
    }
  }

  /// The last step may go far past the extent, so the counter is unsigned and has a bit to spare.
  void openGrid(Node range) {
    const DType dtype = range.dtype();
    const Bounds bounds = range[0].bounds();
    Value extent = values_.at(range[0]);
    if (dtype.isSigned() && bounds.lo < 0) {
      extent = scalars_.call(GLSLstd450SMax, dtype, {extent.id, scalars_.zero(dtype).id});
    }
    const DType counter = bounds.hi <= kMaxI32 ? kU32 : kU64;
    const Value start = scalars_.cast(shader_.builtIn(spv::BuiltIn::WorkgroupId), counter);
    const Value step = scalars_.cast(shader_.builtIn(spv::BuiltIn::NumWorkgroups), counter);
    loops_[range] = beginLoop(builder_, scalars_, start, scalars_.cast(extent, counter), step);
    define(range, scalars_.cast(loops_[range].counter, dtype));
  }

  void closeRanges(Node end) {
    for (const Node range : std::views::reverse(end.loops())) {
      if (const auto open = loops_.find(range); open != loops_.end())
        endLoop(builder_, scalars_, open->second);
    }
  }

  Id elementPointer(Node access) {
    const Node memory = memoryOf(access[0]);
    // An access chain takes any integer for a signed one, which a large u8 or u16 is not.
    Value offset = values_.at(access[1]);
    if (offset.dtype.bits() < 32) offset = scalars_.cast(offset, kI32);

    Operands chain{values_.at(memory).id};
    if (isBuffer(memory)) chain.append(scalars_.zero(kI32).id);
    chain.append(offset.id);
    const StorageClass storage = isBuffer(memory) ? StorageClass::StorageBuffer : StorageClass::Function;
    return builder_.compute(OpAccessChain, builder_.pointerTo(storage, scalars_.type(storedType(memory))),
                            chain);
  }

  Value load(Node node) {
    const Value stored = scalars_.compute(OpLoad, storedType(memoryOf(node[0])), {elementPointer(node)});
    return scalars_.cast(stored, node.dtype());
  }

  void store(Node node) {
    const Value stored = scalars_.cast(values_.at(node[2]), storedType(memoryOf(node[0])));
    builder_.emit(OpStore, {elementPointer(node), stored.id});
  }

  Value gatedLoad(Node node) {
    const Node gate = gateOf(node);
    if (!gate) return load(node);
    const Branch branch = beginIf(builder_, values_.at(gate));
    const Value loaded = load(node);
    const Id body = builder_.currentBlock();
    endIf(builder_, branch);
    return scalars_.compute(OpPhi, node.dtype(),
                            {loaded.id, body, scalars_.zero(node.dtype()).id, branch.header});
  }

  void gatedStore(Node node) {
    const Node gate = gateOf(node);
    if (!gate) return store(node);
    const Branch branch = beginIf(builder_, values_.at(gate));
    store(node);
    endIf(builder_, branch);
  }

  Shader& shader_;
  Builder& builder_;
  Scalars& scalars_;
  const LinearKernel& kernel_;
  std::unordered_map<Node, Value> values_;  ///< Of a memory, its variable.
  std::unordered_map<Node, Loop> loops_;    ///< By their ranges. A block runs once, and has none.
};

}  // namespace

Result<> writeKernel(Shader& shader, const LinearKernel& kernel, std::string_view symbol) {
  return KernelWriter(shader, kernel).write(symbol);
}

}  // namespace ks::spirv
