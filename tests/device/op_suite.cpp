#include "tests/device/op_suite.h"

#include <algorithm>
#include <cmath>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/ranges.h>

#include "eval/leeway.h"
#include "ir/describe.h"
#include "ir/floats.h"
#include "tests/device/programs.h"
#include "tests/device/special_values.h"

namespace ks::test {
namespace {

constexpr int64_t kBlockThreads = 32;

/// `a` and `b` hold every pair of the values. `c` and `d` go round them at other paces.
Array operandValues(const Array& values, int64_t which, int64_t length) {
  Array operand(values.dtype, {length});
  const int64_t count = values.size();
  const int64_t bytes = values.dtype.bytes();
  for (int64_t i = 0; i < length; ++i) {
    const int64_t row = i / count;
    const std::array positions{i, row, i + (row * 7), (i * 3) + (row * 4) + 1};
    std::copy_n(values.bytes.begin() + (positions[which] % count * bytes), bytes,
                operand.bytes.begin() + (i * bytes));
  }
  return operand;
}

/// The values to compute from four operands.
class Cases {
 public:
  Cases(std::vector<Node> operands, const OpSuite& suite)
      : operands_(std::move(operands)),
        a_(operands_[0]),
        b_(operands_[1]),
        dtype_(a_.dtype()),
        suite_(suite) {}

  /// `position` is a scalar that goes past both ends of a vector.
  std::vector<Node> all(const Array& values, Node position) && {
    cases_.push_back(where(apply(Op::Lt, {a_, b_}), b_, operands_[2]));
    for (const OpInfo& row : allOps()) addOp(row);
    for (const Scalar other : kStoredScalars) addConversions(other);
    if (dtype_.isInteger()) addIntegerCases();
    if (dtype_.isVector()) addLaneCases(position);
    addConstants(values);
    return std::move(cases_);
  }

 private:
  [[nodiscard]] Node constant(int64_t value) const { return a_.graph().integer(dtype_, value); }

  void addOp(const OpInfo& row) {
    if (!isElementwise(row.op) || (row.typing == Typing::Own && !isPackedDot(row.op))) return;
    const Polynomials needed = dtype_.isNarrowFloat() ? Polynomials::All : Polynomials::WideFloats;
    if (dtype_.isFloat() && isApproximated(row.op) && suite_.polynomials < needed) return;
    std::vector<Node> sources(operands_.begin(), operands_.begin() + row.minSources);
    if (!checkNode(row.op, isComparison(row.op) ? dtype_.withScalar(Scalar::Bool) : dtype_, sources)) return;
    if (row.op == Op::TDiv || row.op == Op::TMod) {
      const Node traps = apply(Op::Or, {apply(Op::Eq, {b_, constant(0)}), apply(Op::Eq, {b_, constant(-1)})});
      sources[1] = where(traps, constant(5), b_);
    }
    cases_.push_back(apply(row.op, Nodes(sources)));
    if (!isPackedDot(row.op)) return;
    sources[1] = bitcast(b_, dtype_.isSigned() ? Scalar::U32 : Scalar::I32);
    cases_.push_back(apply(row.op, Nodes(sources)));
  }

  void addConversions(Scalar other) {
    if (other == dtype_.scalar) return;
    cases_.push_back(cast(a_, other));
    if (checkNode(Op::Bitcast, dtype_.withScalar(other), {&a_, 1})) cases_.push_back(bitcast(a_, other));
  }

  /// Rules and compilers treat a constant count or divisor apart: they fold it, and make poison of it.
  void addIntegerCases() {
    for (const Op op : {Op::IDiv, Op::Mod, Op::Shl, Op::Shr}) {
      for (const int value : {0, -1, 4, dtype_.bits()}) cases_.push_back(apply(op, {a_, constant(value)}));
    }
    for (const Op op : {Op::TDiv, Op::TMod}) {
      for (const int value : {4, 7}) cases_.push_back(apply(op, {a_, constant(value)}));
    }
    const Node index = cast(cast(a_, Scalar::I32), Scalar::Index);
    cases_.push_back(cast((index * index) - a_.graph().integer(index.dtype(), 3), Scalar::I64));
  }

  void addLaneCases(Node position) {
    Graph& graph = a_.graph();
    const Node extracted = graph.make(Op::Extract, dtype_.element(), {a_, position});
    cases_.push_back(splat(extracted, dtype_.lanes));
    cases_.push_back(graph.make(Op::Insert, dtype_, {a_, position, lane(b_, 0)}));
    const Node isEarly = apply(Op::Lt, {position, graph.integer(position.dtype(), 1)});
    cases_.push_back(where(splat(isEarly, dtype_.lanes), a_, b_));
    for (const Op combiner : {Op::Add, Op::Mul, Op::Max, Op::Min}) {
      if (!checkNode(Op::Horizontal, dtype_.element(), {&a_, 1}, argOf(combiner))) continue;
      cases_.push_back(
          splat(graph.make(Op::Horizontal, dtype_.element(), {a_}, argOf(combiner)), dtype_.lanes));
    }
  }

  /// Each value picks the next one, written as a constant. Floats are compared as bits, which nothing
  /// flushes.
  void addConstants(const Array& values) {
    Array bits = values;
    if (dtype_.isFloat()) bits.dtype = bitsOf(values.dtype);
    const Node key = bitcast(a_, bits.dtype.scalar);
    Graph& graph = a_.graph();
    Node picked = operands_[2];
    for (int64_t i = 0; i < values.size(); ++i) {
      const int64_t next = (i + 1) % values.size();
      picked = where(
          apply(Op::Eq, {key, graph.integer(key.dtype(), bits.integer(i))}),
          dtype_.isFloat() ? graph.real(dtype_, values.real(next)) : constant(values.integer(next)), picked);
    }
    cases_.push_back(picked);
  }

  std::vector<Node> operands_;
  Node a_;
  Node b_;
  DType dtype_;
  const OpSuite& suite_;
  std::vector<Node> cases_;
};

/// What a device's line in `devices` does not promise.
struct Excuses {
  explicit Excuses(std::string_view description)
      : flushes(description.contains("flush denormals")),
        roundsMulAccTwice(description.contains("mulacc twice")),
        dividesLoosely(description.contains("fdiv and sqrt loosely")) {}

  [[nodiscard]] bool isLoose(Op op) const {
    return dividesLoosely && (op == Op::FDiv || op == Op::Sqrt || op == Op::Rsqrt || op == Op::Reciprocal);
  }

  bool flushes;
  bool roundsMulAccTwice;
  bool dividesLoosely;
};

/// Narrow floats compute in f32.
bool isDenormal(DType dtype, double value) {
  return dtype.isFloat() && value != 0 && std::abs(value) < (dtype == kF64 ? 0x1p-1022 : 0x1p-126);
}

bool isDenormal(const Array& array, int64_t i) { return isDenormal(array.dtype, array.real(i)); }

/// How many steps of a float type lie between two values of one sign.
uint64_t ulpsApart(Scalar type, double x, double y) {
  const uint64_t first = encodeFloat(type, std::abs(x));
  const uint64_t second = encodeFloat(type, std::abs(y));
  return std::max(first, second) - std::min(first, second);
}

/// One output beside the interpreter's.
class Judge {
 public:
  Judge(Node value, const Arguments& arguments, const Array& got, const Array& expected, Excuses excuses)
      : value_(value), got_(got), expected_(expected), excuses_(excuses) {
    for (const Node node : topologicalOrder(value)) {
      if (node.is(Op::Param)) operands_.push_back(&arguments.inputs.find(node.name())->second);
    }
  }

  /// Describes the first element that is wrong, if any is.
  [[nodiscard]] std::string firstDifference() const {
    if (got_ == expected_) return "";
    for (int64_t i = 0; i < expected_.size(); ++i) {
      if (isRight(i) || (excuses_.flushes && meetsDenormal(i))) continue;
      std::vector<std::string> operands;
      for (const Array* operand : operands_) operands.push_back(text(*operand, i));
      return fmt::format("of {} is {}, not {}", fmt::join(operands, ", "), text(got_, i), text(expected_, i));
    }
    return "";
  }

 private:
  static std::string text(const Array& array, int64_t i) {
    return array.dtype.isFloat() ? fmt::to_string(array.real(i)) : fmt::to_string(array.integer(i));
  }

  [[nodiscard]] bool isRight(int64_t i) const {
    const DType dtype = got_.dtype;
    if (!dtype.isFloat()) return got_.integer(i) == expected_.integer(i);
    const double got = got_.real(i);
    const double expected = expected_.real(i);
    if (std::isnan(got) && std::isnan(expected)) return true;
    if (value_.is(Op::MulAcc) && excuses_.roundsMulAccTwice && isRoundedTwice(i)) return true;
    if (std::isnan(got) || std::isnan(expected) || std::signbit(got) != std::signbit(expected)) return false;
    const bool mayDiffer = isApproximated(value_.op()) || excuses_.isLoose(value_.op());
    const uint64_t allowed = dtype.isNarrowFloat() ? 1 : 4;
    return ulpsApart(dtype.scalar, got, expected) <= (mayDiffer ? allowed : 0);
  }

  [[nodiscard]] bool isRoundedTwice(int64_t i) const {
    const Scalar working = got_.dtype == kF64 ? Scalar::F64 : Scalar::F32;
    const double product = roundTo(working, operands_[0]->real(i) * operands_[1]->real(i));
    const double sum = roundTo(got_.dtype.scalar, roundTo(working, product + operands_[2]->real(i)));
    return std::isnan(sum) ? std::isnan(got_.real(i)) : sum == got_.real(i);
  }

  /// In an operand, the result or a term of that. A splat has its value from any lane of its operand.
  [[nodiscard]] bool meetsDenormal(int64_t i) const {
    if (isDenormal(expected_, i) || isDenormal(got_.dtype, got_.real(i) - expected_.real(i))) return true;
    if (value_.is(Op::Sqrt) && got_.dtype == kF32) return false;  // The renderer sees to that one.
    const int64_t lanes = value_.is(Op::Splat) ? value_.dtype().lanes : 1;
    for (int64_t at = i - (i % lanes); at < i - (i % lanes) + lanes; ++at) {
      if (std::ranges::any_of(operands_, [&](const Array* operand) { return isDenormal(*operand, at); }))
        return true;
    }
    return false;
  }

  Node value_;
  const Array& got_;
  const Array& expected_;
  Excuses excuses_;
  std::vector<const Array*> operands_;
};

/// What is stored in each buffer.
std::unordered_map<Node, Node> storedValues(const Program& program) {
  std::unordered_map<Node, Node> values;
  for (const Node node : topologicalOrder(program.root)) {
    if (node.is(Op::Store)) values[node[0]] = node[2];
  }
  return values;
}

}  // namespace

Program opProgram(const Target& target, DType dtype, const OpSuite& suite) {
  const Array values = specialValues(dtype);
  const int64_t inTask = kBlockThreads * suite.lanes;
  const int64_t tasks = ((values.size() * values.size()) + inTask - 1) / inTask;
  const int64_t length = tasks * inTask;
  ProgramBuilder build(target);
  const Nest nest = build.nest("all", tasks, kBlockThreads);
  const Node offset = nest.counter * build.i32(suite.lanes);
  std::vector<Node> operands;
  for (const char* name : {"a", "b", "c", "d"}) {
    operands.push_back(build.load(build.input(name, operandValues(values, std::ssize(operands), length)),
                                  offset, suite.lanes));
  }
  const Node position = apply(Op::TMod, {nest.counter, build.i32(suite.lanes + 3)}) - build.i32(1);
  std::vector<Node> stores;
  for (const Node value : Cases(operands, suite).all(values, position)) {
    const Node out = build.buffer(fmt::format("out{}", stores.size()), value.dtype().element(), length);
    stores.push_back(build.store(out, offset, value));
  }
  for (const Node store : stores) build.output(store[0], "all", build.end(build.group(stores), nest));
  return build.finishBefore("devectorize");
}

void checkOpSuite(Device& device, const Target& target, const OpSuite& suite) {
  const Excuses excuses(must(probeDevice(device.name())).description);
  for (const Scalar scalar : kStoredScalars) {
    const Program program = opProgram(target, {scalar}, suite);
    CAPTURE(target.name, suite.lanes, DType{scalar}.name());
    const Arguments arguments = must(makeArguments(program));
    const std::vector<Array> got = runLowered(device, program, arguments);
    const std::vector<Array> expected = must(interpret(program, arguments));
    const std::unordered_map<Node, Node> values = storedValues(program);
    for (size_t i = 0; i < got.size(); ++i) {
      const Node value = values.at(memoryOf(program.root[i]));
      INFO(describe(value));
      CHECK_THAT(Judge(value, arguments, got[i], expected[i], excuses).firstDifference(),
                 Catch::Matchers::Equals(""));
    }
  }
}

}  // namespace ks::test
