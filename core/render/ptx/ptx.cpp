#include "render/ptx/ptx.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "ir/build.h"
#include "render/contract.h"
#include "render/ptx/arithmetic.h"

namespace ks {
namespace {

using namespace ptx;

/// With the oldest PTX version that has it, so that as many drivers as possible load the code.
struct Architecture {
  std::string_view name;
  std::string_view version;
};

constexpr auto kArchitectures = std::to_array<Architecture>({
    {"sm_75", "6.3"},
    {"sm_80", "7.0"},
    {"sm_86", "7.1"},
    {"sm_89", "7.8"},
    {"sm_90", "7.8"},
    {"sm_90a", "8.0"},
});

constexpr size_t kMaxParameters = 4096 / 8;
constexpr int64_t kMaxLocalBytes = 512 * 1024;
constexpr DType kU8{Scalar::U8};
constexpr DType kU32{Scalar::U32};

/// The elements of a memory, or none if that depends on a run-time size. It stops counting at 2^31.
std::optional<int64_t> elementsOf(Node memory) {
  constexpr int64_t kPlenty = int64_t{1} << 31;
  int64_t count = 1;
  for (const Node extent : memory.shape().sources()) {
    if (!extent.asInteger()) return std::nullopt;
    count = std::min(count * std::clamp<int64_t>(extent.integer(), 0, kPlenty), kPlenty);
  }
  return count;
}

class KernelRenderer {
 public:
  explicit KernelRenderer(const LinearKernel& kernel) : kernel_(kernel) {}

  Result<> render(std::string_view entry, const Target& target, CodeWriter& out) {
    KS_TRY(checkLimits(target));
    writeSignature(entry, out);
    KS_TRY(declareLocals());
    for (const Node node : kernel_.order) instruction(node);
    builder_.finish(out);
    return {};
  }

 private:
  /// A loop that has been opened and not yet closed.
  struct Loop {
    std::string name;
    Value step;
    bool mayBeSkipped = false;
  };

  Result<> checkLimits(const Target& target) const {
    if (kernel_.blockThreads > target.blockThreads) {
      return cannotRender(
          kernel_, kernel_.kernel,
          fmt::format("{} has at most {} threads in a block", target.name, target.blockThreads),
          "split the axis first");
    }
    if (kernel_.buffers.size() + kernel_.variables.size() > kMaxParameters) {
      return cannotRender(kernel_, kernel_.kernel,
                          fmt::format("a PTX kernel takes at most {} buffers and sizes", kMaxParameters));
    }
    return {};
  }

  void writeSignature(std::string_view entry, CodeWriter& out) {
    out.attributeTo(kernel_.kernel);
    out.line(".visible .entry {}(", entry);
    std::vector<Node> parameters = kernel_.buffers;
    parameters.append_range(kernel_.variables);
    for (const Node parameter : parameters) {
      const std::string symbol = symbols_.claim(fmt::format("param_{}", parameter.name()));
      const bool isSize = parameter.is(Op::DefineVar);
      const Value value = builder_.newRegister(isSize ? Type::S64 : Type::U64);
      out.attributeTo(parameter);
      out.line("    .param .{} {}{}", name(value.type), symbol, parameter == parameters.back() ? "" : ",");
      builder_.attributeTo(parameter);
      builder_.load(value, {StateSpace::Param, symbol});
      values_[parameter] = isSize ? castValue(builder_, value, kI64, parameter.dtype())
                                  : builder_.compute("cvta.to.global", {value});
    }
    out.attributeTo(kernel_.kernel);
    out.line(") .reqntid {}", kernel_.blockThreads);
  }

  /// Registers have no addresses, so a `define_reg` that is indexed at run time goes to local memory too.
  Result<> declareLocals() {
    std::vector<Node> locals = kernel_.locals;
    for (const Node node : kernel_.order) {
      if (!node.is(Op::Load) && !node.is(Op::Store)) continue;
      const Node memory = memoryOf(node[0]);
      if (memory.is(Op::DefineReg) && !node[1].asInteger() && !std::ranges::contains(locals, memory)) {
        locals.push_back(memory);
      }
    }
    int64_t bytes = 0;
    for (const Node memory : locals) {
      constexpr const char* kHint = "split the axis, and stage the value inside the outer part";
      const std::optional<int64_t> count = elementsOf(memory);
      if (!count) return cannotRender(kernel_, memory, "a GPU thread's memory needs a constant size", kHint);
      bytes += *count * memory.dtype().bytes();
      if (bytes > kMaxLocalBytes) {
        return cannotRender(kernel_, memory, "a GPU thread has at most 512 KiB of local memory", kHint);
      }
      builder_.attributeTo(memory);
      values_[memory] = builder_.localArray(symbols_.claim(fmt::format("local_{}", memory.name())),
                                            memoryType(memory.dtype()), std::max<int64_t>(*count, 1));
    }
    return {};
  }

  void instruction(Node node) {
    builder_.attributeTo(node);
    switch (node.op()) {
      case Op::Range: openLoop(node); break;
      case Op::End:
        for (const Node range : std::views::reverse(node.loops())) closeLoop(range);
        break;
      case Op::Load: values_[node] = load(node); break;
      case Op::Store: store(node); break;
      default:
        std::vector<Value> sources;
        for (const Node source : node.sources()) sources.push_back(valueOf(source));
        values_[node] = elementwise(builder_, node, sources);
    }
  }

  Value valueOf(Node node) const {
    if (node.is(Op::Const)) return constant(node);
    ensure(values_.contains(node), "the linear order computes a value before its use");
    return values_.at(node);
  }

  /// A special register as a counter of `range`. Ids fit 31 bits, so nothing needs wrapping.
  Value launchValue(std::string_view special, Node range) {
    return castValue(builder_, builder_.special(special), kU32, range.dtype().bits() == 64 ? kI64 : kI32)
        .as(registerType(range.dtype()));
  }

  void openLoop(Node range) {
    const Type type = registerType(range.dtype());
    const AxisKind kind = range.axisKind();
    Loop loop{symbols_.claim(range.name()), integer(type, 1),
              kind == AxisKind::Grid || range[0].bounds().lo < 1};
    Value& counter = values_[range];
    if (kind == AxisKind::Block) {
      counter = launchValue("%tid.x", range);
    } else if (kind == AxisKind::Grid) {
      counter = launchValue("%ctaid.x", range);
      loop.step = launchValue("%nctaid.x", range);
    } else {
      counter = builder_.copy(integer(type, 0));
    }
    if (loop.mayBeSkipped) {
      builder_.branch("$done_" + loop.name, builder_.compare("ge", counter, valueOf(range[0])));
    }
    if (kind != AxisKind::Block) builder_.label("$loop_" + loop.name);
    loops_[range] = std::move(loop);
  }

  void closeLoop(Node range) {
    const Loop& loop = loops_.at(range);
    const Value counter = valueOf(range);
    const Value extent = valueOf(range[0]);
    if (range.axisKind() == AxisKind::Grid) {
      // Decide before stepping: a stride past the extent could overflow.
      const Value more = builder_.compare("gt", builder_.compute("sub", {extent, counter}), loop.step);
      builder_.assign(counter, "add", {counter, loop.step});
      builder_.branch("$loop_" + loop.name, more);
    } else if (range.axisKind() == AxisKind::Loop) {
      builder_.assign(counter, "add", {counter, loop.step});
      builder_.branch("$loop_" + loop.name, builder_.compare("lt", counter, extent));
    }
    if (loop.mayBeSkipped) builder_.label("$done_" + loop.name);
  }

  Guard guardOf(Node access) const {
    const Node gate = gateOf(access);
    return gate && gate.asInteger() != 1 ? Guard(valueOf(gate)) : std::nullopt;
  }

  /// The register that an access names, or none if its memory has an address.
  std::optional<Value> registerOf(Node access) {
    const Node memory = memoryOf(access[0]);
    if (values_.contains(memory)) return std::nullopt;
    const auto [slot, isNew] = registers_.try_emplace({memory.id(), access[1].integer()});
    if (isNew) slot->second = builder_.newRegister(registerType(memory.dtype()));
    return slot->second;
  }

  Address addressOf(Node access) {
    const Node memory = memoryOf(access[0]);
    const bool isLocal = memory.is(Op::DefineLocal) || memory.is(Op::DefineReg);
    const StateSpace space = isLocal ? StateSpace::Local : StateSpace::Global;
    const int bytes = memory.dtype().bytes();
    const std::optional<int64_t> offset = access[1].asInteger();
    if (offset && *offset >= 0 && *offset <= std::numeric_limits<int32_t>::max() / bytes) {
      return {space, valueOf(memory).text, static_cast<int32_t>(*offset * bytes)};
    }
    return {space, builder_.scaledAdd(valueOf(memory), valueOf(access[1]), bytes).text};
  }

  Value load(Node node) {
    const Guard guard = guardOf(node);
    if (const std::optional<Value> held = registerOf(node)) {
      return guard ? builder_.select(*guard, *held, zero(node.dtype())) : builder_.copy(*held);
    }
    const DType stored = node.dtype().isBool() ? kU8 : node.dtype();
    const Address address = addressOf(node);
    const Value value = guard ? builder_.copy(zero(stored)) : builder_.newRegister(registerType(stored));
    builder_.load(value.as(memoryType(stored)), address, guard);
    return castValue(builder_, value, stored, node.dtype());
  }

  void store(Node node) {
    if (const std::optional<Value> held = registerOf(node)) {
      builder_.assign(*held, "mov", {valueOf(node[2])}, guardOf(node));
      return;
    }
    const DType dtype = node[2].dtype();
    const DType stored = dtype.isBool() ? kU8 : dtype;
    const Value value = builder_.inRegister(castValue(builder_, valueOf(node[2]), dtype, stored));
    builder_.store(addressOf(node), value.as(memoryType(stored)), guardOf(node));
  }

  const LinearKernel& kernel_;
  Builder builder_;
  Symbols symbols_;
  std::unordered_map<Node, Value> values_;  ///< For a memory, its address.
  std::unordered_map<Node, Loop> loops_;
  std::map<std::pair<NodeId, int64_t>, Value> registers_;  ///< By `define_reg` and offset.
};

}  // namespace

Result<Code> renderPtx(const Program& program, const Target& target) {
  const auto* architecture = std::ranges::find(kArchitectures, target.name, &Architecture::name);
  if (architecture == kArchitectures.end()) {
    const auto names = std::views::transform(kArchitectures, &Architecture::name);
    return fail(fmt::format("there is no PTX architecture '{}'", target.name),
                fmt::format("the architectures are {}", fmt::join(names, ", ")));
  }
  CodeWriter out;
  out.line(".version {}\n.target {}\n.address_size 64", architecture->version, architecture->name);

  Symbols symbols;
  std::vector<std::string> entries;
  for (const LinearKernel& kernel : program.kernels) {
    // The prefix keeps a user's name apart from PTX's reserved words.
    entries.push_back(symbols.claim(fmt::format("ks_{}", kernel.kernel.name())));
    out.attributeTo({});
    out.line("");
    KS_TRY(KernelRenderer(kernel).render(entries.back(), target, out));
  }
  Code code = std::move(out).finish();
  code.entries = std::move(entries);
  return code;
}

}  // namespace ks
