// `readUop`: text as a program.
#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <fmt/format.h>

#include "ir/check/shapes.h"
#include "ir/nest.h"
#include "ir/verify.h"
#include "syntax/uop.h"
#include "syntax/uop/header.h"
#include "syntax/uop/spelling.h"

extern "C" const TSLanguage* tree_sitter_graph();

namespace ks {
namespace {

using namespace uop;  // NOLINT(*-using-namespace): this file puts that namespace's parts together

/// An op with the number of its argument: `reduce.add`, `gep.3`.
struct Operation {
  Op op;
  int64_t number = 0;
};

std::optional<int64_t> parseArgument(NumberKind kind, std::string_view text) {
  const auto asNumber = [](auto value) { return static_cast<int64_t>(value); };
  switch (kind) {
    case NumberKind::Combiner: return parseOp(text).transform(asNumber);
    case NumberKind::AxisKind: return parseAxisKind(text.empty() ? "loop" : text).transform(asNumber);
    case NumberKind::Space: return parseSpace(text.empty() ? "undecided" : text).transform(asNumber);
    case NumberKind::Position: {
      int64_t position = 0;
      const auto [end, error] = std::from_chars(text.begin(), text.end(), position);
      return error == std::errc() && end == text.end() ? std::optional(position) : std::nullopt;
    }
    default: return text.empty() ? std::optional(0) : std::nullopt;
  }
}

std::string argumentHint(const OpInfo& op) {
  switch (op.number) {
    case NumberKind::Combiner: return fmt::format("write {}.add, .mul, .max or .min", op.name);
    case NumberKind::AxisKind: return "write range.loop, .unroll, .vector, .thread, .grid, .block or .warp";
    case NumberKind::Space: return "write stage.undecided, .global, .cache, .shared or .register";
    case NumberKind::Position: return fmt::format("write {0}.0, {0}.1 and so on", op.name);
    default: return fmt::format("write {} with nothing after it", op.name);
  }
}

Result<Operation> readOperation(SyntaxNode word) {
  const std::string_view text = word.text();
  const std::string_view name = text.substr(0, text.find('.'));
  const std::optional<Op> op = parseOp(name);
  if (!op) {
    std::vector<std::string> names;
    for (const OpInfo& row : allOps()) names.emplace_back(row.name);
    return word.fail(fmt::format("there is no op '{}'", name), suggest(name, names, "the ops are"));
  }
  const std::string_view argument = text.substr(std::min(name.size() + 1, text.size()));
  if (const auto number = parseArgument(info(*op).number, argument)) return Operation{*op, *number};
  return word.fail(argument.empty() ? fmt::format("{} needs an argument", name)
                                    : fmt::format("{} has no argument '{}'", name, argument),
                   argumentHint(info(*op)));
}

/// The dtype of a line that states none. It need only be right for sources that `checkNode` accepts.
std::optional<DType> inferDType(Operation operation, Nodes sources) {
  const DType first = sources.empty() ? kVoid : sources.front().dtype();
  const DType last = sources.empty() ? kVoid : sources.back().dtype();
  switch (operation.op) {
    case Op::Param:
    case Op::Buffer:
    case Op::DefineLocal:
    case Op::DefineShared:
    case Op::DefineReg:
    case Op::Splat:
    case Op::Ramp:
    case Op::Cast:
    case Op::Bitcast: return std::nullopt;
    case Op::Tuple:
    case Op::Store:
    case Op::CopyAsync:
    case Op::Wait:
    case Op::Barrier:
    case Op::Sink: return kVoid;
    case Op::Arange: return kIndex;
    case Op::Where: return last;
    case Op::Gep:
    case Op::Horizontal: return first.element();
    case Op::Vectorize:
      return first.withLanes(static_cast<int>(std::clamp<size_t>(sources.size(), 1, kMaxLanes)));
    case Op::Load: return first.withLanes(sources.size() > 1 ? sources[1].dtype().lanes : 1);
    case Op::Pick: {
      if (sources.empty()) return kVoid;
      const Node values = sources[0].is(Op::Reduce) ? sources[0][0] : sources[0];
      return static_cast<size_t>(operation.number) < values.size() ? values[operation.number].dtype() : kVoid;
    }
    default: return isComparison(operation.op) ? first.withScalar(Scalar::Bool) : first;
  }
}

class GraphReader {
 public:
  explicit GraphReader(Program& program) : program_(program), graph_(*program.graph) {}

  Result<> readLine(SyntaxNode line) {
    if (program_.root) return line.fail("the sink must be the last line");
    const SyntaxNode token = line.field("name");
    const Result<Reference> reference = token ? readReference(token) : Reference();
    if (!reference) return std::unexpected(reference.error());
    const Result<Node> node = readNode(line, reference->name);
    if (!node) return std::unexpected(node.error());
    if (node->is(Op::Sink)) {
      program_.root = *node;
    } else if (!token) {
      return line.fail("nothing can refer to this line", "give it a name, as in %1 = ...");
    }
    if (token && !defined_.emplace(reference->text(), *node).second) {
      return token.fail(fmt::format("{} is defined twice", token.text()));
    }
    graph_.origins().addSpan(node->id(), line.span());
    lines_.emplace(*node, line);
    return node->is(Op::Param) ? addInput(*node, line) : Result<>();
  }

  /// Verifies the graph, and the inputs that it does not use.
  Result<> finish(SyntaxNode lastLine) {
    if (!program_.root) return lastLine.fail("the graph has no sink", "end it with a line like sink(%1)");
    KS_TRY(verifyBeneath(program_.root));
    std::vector<Node> params;
    for (const Input& input : program_.inputs) params.push_back(input.param);
    return params.empty() ? Result<>() : verifyBeneath(graph_.make(Op::Sink, kVoid, params));
  }

 private:
  [[nodiscard]] Result<> verifyBeneath(Node root) const {
    const std::optional<Fault> fault = findFault(root);
    if (!fault) return {};
    const auto line = lines_.find(fault->node);
    return (line == lines_.end() ? lines_.at(program_.root) : line->second)
        .fail(fault->diagnostic.message, fault->diagnostic.hint);
  }

  /// A later param of the same name is what rewrites have made of the input.
  Result<> addInput(Node param, SyntaxNode line) {
    const auto [first, isNew] = inputs_.emplace(param.name(), param);
    if (isNew) program_.inputs.push_back({.param = param});
    const Node input = first->second;
    if (input.dtype() == param.dtype() && checkAgainstShape(Op::Reshape, input.shape(), param.sources()))
      return {};
    return line.fail(fmt::format("the input {} is {} already", param.name(), typeName(input)));
  }

  Result<Node> make(SyntaxNode place, Op op, DType dtype, Nodes sources, const Arg& arg = {}) {
    if (const Result<> checked = checkNode(op, dtype, sources, arg); !checked) {
      return place.fail(checked.error().message, checked.error().hint);
    }
    return graph_.make(op, dtype, sources, arg);
  }

  [[nodiscard]] Result<Node> lookUp(SyntaxNode token) const {
    const Result<Reference> reference = readReference(token);
    if (!reference) return std::unexpected(reference.error());
    if (const auto found = defined_.find(reference->text()); found != defined_.end()) return found->second;
    std::vector<std::string> names;
    for (const auto& [name, node] : defined_) names.push_back(name);
    std::ranges::sort(names);
    // Any number is close to some other, so only names get a suggestion.
    const bool numbered = reference->name.find_first_not_of("0123456789") == std::string::npos;
    const auto nearest = numbered ? std::nullopt : nearestName(token.text(), names);
    return token.fail(
        fmt::format("{} is not defined", token.text()),
        nearest ? fmt::format("did you mean {}?", *nearest) : "a node's line comes before those that use it");
  }

  Result<Node> readConstant(SyntaxNode constant, std::optional<DType> implied) {
    const SyntaxNode value = constant.field("value");
    Result<DType> dtype = implied && !implied->isVoid() ? *implied : spelledDType(value);
    if (const SyntaxNode stated = constant.field("dtype")) dtype = readDType(stated);
    if (!dtype) return std::unexpected(dtype.error());
    return readNumber(value, *dtype).transform([&](int64_t number) {
      return graph_.make(Op::Const, *dtype, {}, {number});
    });
  }

  Result<Node> readTuple(SyntaxNode tuple) {
    const Result<std::vector<Node>> items = readSources(tuple.children(), Op::Tuple, std::nullopt);
    return items ? make(tuple, Op::Tuple, kVoid, *items) : std::unexpected(items.error());
  }

  /// References first, because they give the constants beside them their dtypes.
  Result<std::vector<Node>> readSources(std::span<const SyntaxNode> terms, Op op,
                                        std::optional<DType> declared) {
    std::vector<Node> references(terms.size());
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].is("reference"))
        KS_TRY(lookUp(terms[i]).transform([&](Node node) { references[i] = node; }));
    }
    std::vector<Node> sources = references;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (sources[i]) continue;
      const Result<Node> source = terms[i].is("tuple")
                                      ? readTuple(terms[i])
                                      : readConstant(terms[i], impliedDType(op, i, declared, references));
      if (!source) return std::unexpected(source.error());
      sources[i] = *source;
    }
    return sources;
  }

  Result<Node> readNode(SyntaxNode line, std::string_view name) {
    const Result<Operation> operation = readOperation(line.field("op"));
    if (!operation) return std::unexpected(operation.error());
    const Op op = operation->op;
    const SyntaxNode type = line.field("type");
    std::optional<DType> dtype;
    if (type) KS_TRY(readDType(type.field("dtype")).transform([&](DType declared) { dtype = declared; }));
    const Result<std::vector<Node>> sources = readSources(line.fields("source"), op, dtype);
    if (!sources) return std::unexpected(sources.error());
    if (op == Op::Const) {
      if (sources->size() == 1 && sources->front().is(Op::Const) &&
          (!dtype || dtype == sources->front().dtype())) {
        return checkStatedShape(sources->front(), type);
      }
      return line.fail("const takes one number of its dtype", "write const(1) : i32");
    }
    if (!dtype) dtype = inferDType(*operation, *sources);
    if (!dtype)
      return line.fail(fmt::format("{} needs a dtype", info(op).name), "end the line with one, like `: f32`");
    return make(line, op, *dtype, *sources, {operation->number, info(op).named ? name : ""})
        .and_then([&](Node node) { return checkStatedShape(node, type); });
  }

  Result<Node> checkStatedShape(Node node, SyntaxNode type) {
    const SyntaxNode stated = type ? type.field("shape") : SyntaxNode();
    if (!stated) return node;
    const Result<Node> shape = readTuple(stated);
    if (!shape) return shape;
    if (node.shape() && checkIndices(*shape, {}) && provesSameShape(node.shape(), *shape)) return node;
    return type.fail(fmt::format("this node is {}", typeName(node)), "a shape may also be left out");
  }

  Program& program_;
  Graph& graph_;
  std::unordered_map<std::string, Node> defined_;
  std::unordered_map<std::string_view, Node> inputs_;
  std::unordered_map<Node, SyntaxNode> lines_;
};

}  // namespace

Result<Program> readUop(const SourceFile& file) {
  KS_TRY(checkVersion(file));
  const SyntaxTree tree(tree_sitter_graph(), file);
  KS_TRY(tree.check());
  const std::vector<SyntaxNode> lines = tree.root().children();
  const auto firstNode = std::ranges::find(lines, "node", &SyntaxNode::kind);

  Program program{.graph = std::make_shared<Graph>()};
  GraphReader reader(program);
  for (const SyntaxNode line : std::span(firstNode, lines.end())) {
    if (!line.is("node")) return line.fail("expected a node", "the header comes before the first node");
    KS_TRY(reader.readLine(line));
  }
  KS_TRY(reader.finish(lines.back()));
  KS_TRY(readHeader({lines.begin(), firstNode}, program));
  if (program.nextPass == "render") program.kernels = linearOrder(program.root);
  return program;
}

}  // namespace ks
