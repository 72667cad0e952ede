// `listUop`: a program as text.
#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include <fmt/ranges.h>

#include "ir/nest.h"
#include "syntax/uop.h"
#include "syntax/uop/dtypes.h"
#include "syntax/uop/header.h"
#include "syntax/uop/spelling.h"

namespace ks {
namespace {

/// Deeper loops are not indented further, or the text would grow with the square of the depth.
constexpr size_t kDeepestIndent = 32;

bool isInline(Node node) { return node.is(Op::Const) || node.is(Op::Tuple); }

class Printer {
 public:
  explicit Printer(std::string header) : listing_{.text = std::move(header)} {
    listing_.lines.resize(std::ranges::count(listing_.text, '\n'));
  }

  /// Prints the lines that `root` needs and that are not there yet, then its own.
  void print(Node root) {
    printSources(root);
    printLine(root);
  }

  void printKernel(const LinearKernel& kernel) {
    startParagraph();
    for (const auto* resources : {&kernel.variables, &kernel.buffers, &kernel.tables}) {
      for (const Node node : *resources) print(node);
    }
    for (const Node node : kernel.order) {
      printSources(node);
      if (node.is(Op::End)) depth_ -= std::min(depth_, node.loops().size());
      printLine(node);
      if (node.is(Op::Range)) ++depth_;
    }
    depth_ = 0;
    print(kernel.kernel);
  }

  void startParagraph() { separate_ = true; }
  UopListing finish() { return std::move(listing_); }

 private:
  /// Not `topologicalOrder`, whose cost for each call is the size of the whole graph.
  void printSources(Node root) {
    struct Visit {
      Node node;
      size_t nextSource = 0;
    };
    std::vector<Visit> stack{{root}};
    while (stack.size() > 1 || stack[0].nextSource < root.size()) {
      auto& [node, nextSource] = stack.back();
      if (nextSource == node.size()) {
        printLine(node);
        stack.pop_back();
      } else if (const Node source = node[nextSource++]; !references_.contains(source)) {
        stack.push_back({source});
      }
    }
  }

  void printLine(Node node) {
    if (isInline(node) || references_.contains(node)) return;
    if (std::exchange(separate_, false)) addLine({}, Node());
    std::string line(2 * std::min(depth_, kDeepestIndent), ' ');
    if (!node.is(Op::Sink)) line += references_.emplace(node, newReference(node)).first->second + " = ";
    line += info(node.op()).name;
    if (const std::string argument = argumentText(node); !argument.empty()) line += "." + argument;
    line += fmt::format("({})", sourcesText(node));
    if (!node.dtype().isVoid()) line += " : " + node.dtype().name();
    // A shape that is among the sources is in plain sight already.
    if (node.shape() && !showsShape(node)) line += sourceText(node.shape(), std::nullopt);
    addLine(line, node);
  }

  static bool showsShape(Node node) {
    const bool takesAxes = node.is(Op::Permute) || node.is(Op::Flip) || node.is(Op::ReduceAxis);
    return !takesAxes && std::ranges::contains(node.sources(), node.shape());
  }

  void addLine(std::string_view text, Node node) {
    listing_.text.append(text).push_back('\n');
    listing_.lines.push_back(node);
  }

  std::string newReference(Node node) {
    if (node.name().empty() || node.is(Op::Raw)) return fmt::format("%{}", ++unnamed_);
    const int count = ++namesakes_[node.name()];
    const bool likeUnnamed = node.name().find_first_not_of("0123456789") == std::string_view::npos;
    return uop::Reference{std::string(node.name()), count > 1 || likeUnnamed ? fmt::format("~{}", count) : ""}
        .text();
  }

  [[nodiscard]] std::string sourcesText(Node node) const {
    std::vector<Node> references(std::from_range, node.sources());
    std::ranges::replace_if(references, isInline, Node());
    const auto declared = node.dtype().isVoid() ? std::nullopt : std::optional(node.dtype());
    const std::vector<std::optional<DType>> implied = uop::impliedDTypes(node.op(), declared, references);
    std::vector<std::string> texts;
    if (node.is(Op::Raw)) texts.push_back(uop::inQuotes(node.name()));
    for (size_t i = 0; i < node.size(); ++i) texts.push_back(sourceText(node[i], implied[i]));
    return fmt::to_string(fmt::join(texts, ", "));
  }

  [[nodiscard]] std::string tupleText(Node tuple, std::optional<DType> implied) const {
    std::vector<std::string> texts;
    for (const Node item : tuple.sources()) texts.push_back(sourceText(item, implied));
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }

  [[nodiscard]] std::string sourceText(Node source, std::optional<DType> implied) const {
    if (source.is(Op::Tuple)) return tupleText(source, implied);
    if (!source.is(Op::Const)) return references_.at(source);
    const DType dtype = source.dtype();
    const DType spelled = dtype.isFloat() ? kF32 : (dtype.isBool() ? kBool : kIndex);
    const std::string number = numberText(dtype, source.integer());
    return dtype == implied.value_or(spelled) ? number : fmt::format("{}:{}", number, dtype.name());
  }

  UopListing listing_;
  std::unordered_map<Node, std::string> references_;
  std::unordered_map<std::string_view, int> namesakes_;
  int unnamed_ = 0;
  size_t depth_ = 0;
  bool separate_ = true;
};

/// A file's inputs are its params in the order of their lines, so those come first.
void printInputs(const Program& program, Printer& printer) {
  std::set<std::string_view> names;
  for (const Input& input : program.inputs) {
    names.insert(input.param.name());
    printer.print(input.param);
  }
  for (const Node node : topologicalOrder(program.root)) {
    if (node.is(Op::Param) && !names.contains(node.name())) printer.print(node);
  }
}

}  // namespace

UopListing listUop(const Program& program) {
  Printer printer(uop::printHeader(program));
  printInputs(program, printer);
  if (program.nextPass == "render") {
    for (const LinearKernel& kernel : program.kernels.empty() ? linearOrder(program.root) : program.kernels) {
      printer.printKernel(kernel);
    }
    printer.startParagraph();
  }
  printer.print(program.root);
  return printer.finish();
}

}  // namespace ks
