#include "tests/device/memory_suite.h"

#include <filesystem>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "syntax/file.h"
#include "syntax/uop.h"
#include "tests/device/programs.h"
#include "tests/device/special_values.h"

namespace ks::test {
namespace {

constexpr int64_t kTasks = 3;
constexpr int64_t kSteps = 40;
constexpr int64_t kThreads = kTasks * kSteps;

Node tableOf(Graph& graph, const Array& values) {
  std::vector<Node> items;
  for (int64_t i = 0; i < values.size(); ++i) {
    items.push_back(values.dtype.isFloat() ? graph.real(values.dtype, values.real(i))
                                           : graph.integer(values.dtype, values.integer(i)));
  }
  return graph.make(Op::Table, values.dtype, {graph.indexTuple(values.shape), graph.tuple(items)});
}

/// A register holds a table's item, until a branch that every third thread takes puts another one there.
/// The first load is gated, and far outside the table where it is closed.
Node chooseFromTable(ProgramBuilder& build, const Nest& nest, DType dtype) {
  Graph& graph = build.graph();
  const Array values = specialValues(dtype);
  const Node table = tableOf(graph, values);
  const Node count = build.i32(values.size());
  const Node inside = apply(Op::Lt, {nest.counter, count});
  const Node first = build.load(table, where(inside, nest.counter, build.i32(1 << 30)), 1, inside);
  const Node held =
      build.memory(Op::DefineReg, "held." + dtype.name(), dtype, graph.index(1), {&nest.step, 1});
  const Node filled = build.after(held, {build.store(held, build.i32(0), first)});
  // An extent of -1, 0 or 1.
  const Node taken =
      graph.range("taken." + dtype.name(), apply(Op::TMod, {nest.counter, build.i32(3)}) - build.i32(1));
  const Node second = build.load(table, apply(Op::TMod, {(nest.counter * build.i32(5)) + taken, count}));
  const Node changed = build.after(filled, {build.end(build.store(filled, taken, second), taken)});
  return build.store(build.buffer(dtype.name(), dtype, kThreads), nest.counter,
                     build.load(changed, build.i32(0)));
}

/// Too large to stand in a SPIR-V module.
Node readLargeTable(ProgramBuilder& build, const Nest& nest, DType dtype) {
  constexpr int64_t kStride = 50;
  const std::string name = "large." + dtype.name();
  const Node table = tableOf(build.graph(), randomArray(dtype, {kThreads * kStride}, name));
  return build.store(build.buffer(name, dtype, kThreads), nest.counter,
                     build.load(table, nest.counter * build.i32(kStride)));
}

Program tablesAndBranches(const Target& target) {
  ProgramBuilder build(target);
  const Nest nest = build.nest("all", kTasks, kSteps);
  std::vector<Node> stores;
  for (const Scalar scalar : kStoredScalars) stores.push_back(chooseFromTable(build, nest, {scalar}));
  for (const DType dtype : {kBool, kF16, kI32, kF64}) stores.push_back(readLargeTable(build, nest, dtype));
  for (const Node store : stores) build.output(store[0], "tables", build.end(build.group(stores), nest));
  return build.finish();
}

/// Every atomic of every dtype. Each has a cell for each step of a task, where the old value is known, and
/// a last one that all fight over. No result depends on the order of that fight.
class Atomics {
 public:
  Atomics(const Target& target, Op space)
      : build_(target),
        isShared_(space == Op::DefineShared),
        fill_(build_.nest("fill", kTasks, kSteps)),
        update_(build_.nest("update", kTasks, kSteps)),
        read_(build_.graph().range("read", build_.i32(kSteps), AxisKind::Block)) {
    if (isShared_) fill_ = {update_.task, fill_.step, (update_.task * build_.i32(kSteps)) + fill_.step};
  }

  Program program() && {
    for (const Scalar scalar :
         {Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64, Scalar::F32, Scalar::F64}) {
      addMemory({scalar});
    }
    Graph& graph = build_.graph();
    const Node filled = isShared_ ? barrierAfter(fills_, fill_.step)
                                  : graph.make(Op::Kernel, kVoid, {build_.end(build_.group(fills_), fill_)},
                                               {.name = "fill"});
    for (const Node memory : memories_) addUpdates(build_.after(memory, {filled}));
    if (!isShared_) outputs_.append_range(memories_);
    const Node all = isShared_ ? copyOut() : build_.end(build_.group(updates_), update_);
    for (const Node output : outputs_) build_.output(output, "update", all);
    return build_.finish();
  }

 private:
  static constexpr int64_t kKinds = 8;  ///< Each `Update`, and then a compare-and-swap.

  Node barrierAfter(Nodes effects, Node range) {
    return build_.graph().make(Op::Barrier, kVoid, {build_.end(build_.group(effects), range)});
  }

  /// Floats are small whole numbers, whose sums are exact. Integers have all their bits, and both signs.
  Node operand(DType dtype, Node counter, int64_t seed) {
    Graph& graph = build_.graph();
    const Node number = cast(counter + build_.i32(seed), dtype.scalar);
    return dtype.isFloat() ? number : number * graph.integer(dtype, 0x5851'f42d'4c95'7f2d);
  }

  Node cell(int64_t kind, Node task, Node step) {
    const Node row = isShared_ ? build_.i32(kind) : (task * build_.i32(kKinds)) + build_.i32(kind);
    return (row * build_.i32(kSteps)) + step;
  }

  void addMemory(DType dtype) {
    const Node cells = build_.graph().index(kKinds * (isShared_ ? kSteps : kThreads));
    const Node memory = isShared_
                            ? build_.memory(Op::DefineShared, dtype.name(), dtype, cells, {&update_.task, 1})
                            : build_.buffer(dtype.name(), dtype, cells);
    memories_.push_back(memory);
    for (int64_t kind = 0; kind < kKinds; ++kind) {
      fills_.push_back(
          build_.store(memory, cell(kind, fill_.task, fill_.step), operand(dtype, fill_.counter, 1)));
    }
  }

  Node atomic(Node memory, int64_t kind, Node offset, Node value, Node gate) {
    const DType dtype = memory.dtype();
    const std::string name = fmt::format("atomic{}", updates_.size());
    if (kind < kKinds - 1)
      return build_.graph().make(Op::Atomic, dtype, {memory, offset, value, gate}, {kind, name});
    // Every other thread expects what is there.
    const Node expected = operand(dtype, apply(Op::Or, {update_.counter, build_.i32(1)}), 1);
    return build_.graph().make(Op::CompareSwap, dtype, {memory, offset, value, expected, gate},
                               {.name = name});
  }

  void addUpdates(Node memory) {
    const DType dtype = memory.dtype();
    constexpr auto kExchange = static_cast<int64_t>(Update::Exchange);
    const std::vector<int64_t> kinds =
        dtype.isFloat() ? std::vector{static_cast<int64_t>(Update::Add), kExchange}
                        : std::vector(std::from_range, std::views::iota(int64_t{0}, kKinds));
    const Node olds =
        outputs_.emplace_back(build_.buffer("old." + dtype.name(), dtype, std::ssize(kinds) * kThreads));
    const Node value = operand(dtype, update_.counter, 1000);
    const Node last = build_.i32(kSteps - 1);
    const Node hasOwnCell = apply(Op::Ne, {update_.step, last});
    for (int64_t row = 0; const int64_t kind : kinds) {
      const Node old = atomic(memory, kind, cell(kind, update_.task, update_.step), value, hasOwnCell);
      updates_.push_back(build_.store(olds, update_.counter + build_.i32(row++ * kThreads), old));
      if (kind < kExchange)
        updates_.push_back(atomic(memory, kind, cell(kind, build_.i32(0), last), value, hasOwnCell));
    }
  }

  Node copyOut() {
    const Node updated = barrierAfter(updates_, update_.step);
    std::vector<Node> stores;
    for (const Node memory : memories_) {
      const Node out = outputs_.emplace_back(
          build_.buffer("new." + memory.dtype().name(), memory.dtype(), kKinds * kThreads));
      for (int64_t kind = 0; kind < kKinds; ++kind) {
        const Node from = cell(kind, update_.task, read_);
        stores.push_back(build_.store(out, (update_.task * build_.i32(kKinds * kSteps)) + from,
                                      build_.load(build_.after(memory, {updated}), from)));
      }
    }
    return build_.end(build_.end(build_.group(stores), read_), update_.task);
  }

  ProgramBuilder build_;
  bool isShared_;
  Nest fill_;
  Nest update_;
  Node read_;
  std::vector<Node> memories_;
  std::vector<Node> fills_;
  std::vector<Node> updates_;
  std::vector<Node> outputs_;
};

std::vector<Program> pitfalls(const Target& target) {
  std::vector<Program> programs;
  const std::filesystem::directory_iterator folder("tests/device/pitfalls");
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    Program& program = programs.emplace_back(must(readUop(must(readFile(path)))));
    program.name = path.filename();
    program.settings.target = target;
  }
  return programs;
}

std::vector<Program> programsAsWritten(const Target& target) {
  std::vector<Program> programs = pitfalls(target);
  programs.emplace_back(tablesAndBranches(target)).name = "tables and branches";
  programs.emplace_back(Atomics(target, Op::Buffer).program()).name = "atomics on buffers";
  if (!target.isGpu()) return programs;
  programs.emplace_back(Atomics(target, Op::DefineShared).program()).name = "atomics on shared memory";
  return programs;
}

}  // namespace

std::vector<Program> memoryPrograms(const Target& target) {
  std::vector<Program> programs = programsAsWritten(target);
  for (Program& program : programs) program = must(lower(program)).program;
  return programs;
}

void checkMemorySuite(Device& device, const Target& target) {
  for (const Program& program : programsAsWritten(target)) {
    CAPTURE(program.name, target.name);
    const Arguments arguments = must(makeArguments(program));
    checkSameAsInterpreter(runLowered(device, program, arguments), program, arguments);
  }
}

}  // namespace ks::test
