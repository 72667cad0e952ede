/// A rule's pattern made into a node: with a dtype for each part, and a leaf for each variable.
#pragma once

#include <optional>

#include "lab/verify/values.h"
#include "rewrite/language/pattern.h"

namespace ks::verifier {

using language::Pattern;

/// One for each part of a pattern.
using DTypes = std::vector<DType>;

/// What a rule can know of a variable's node.
struct Leaf {
  enum class Kind : uint8_t { Free, Bounded, Constant };

  Kind kind = Kind::Free;
  Cell value = 0;  ///< Of a constant.
  Bounds bounds;
};

struct Variable {
  std::string name;
  size_t part;
  Leaf leaf;
  Node node;
  Node input;  ///< The param that it is loaded from. None for a constant.
};

struct Instance {
  [[nodiscard]] Node node() const { return match[0]; }

  language::Match match;
  std::vector<Variable> variables;
};

/// A graph in which a leaf reads another value from its input in each iteration of one loop.
class Bench {
 public:
  Bench();

  /// None if the pattern is ill typed with these dtypes. `leaves` has one for each part, or is empty for
  /// variables that are all free.
  std::optional<Instance> build(const Pattern& pattern, const DTypes& dtypes,
                                std::span<const Leaf> leaves = {});
  /// A program with an output for each value, which holds its lanes in each iteration.
  [[nodiscard]] Program storing(Nodes values) const;

  /// The name of the size that says how many iterations there are.
  static constexpr std::string_view kCases = "cases";
  [[nodiscard]] Node loop() const { return loop_; }

 private:
  Variable variable(std::string name, size_t part, DType dtype, const Leaf& leaf);
  [[nodiscard]] Node memory(Op op, DType dtype, const std::string& name) const;
  [[nodiscard]] Node offset(DType dtype) const;

  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  Node loop_;
};

/// The ways in which a pattern is well typed, with this many lanes at its root: all of them, or a sample
/// where it has more than three dtypes to choose.
std::vector<DTypes> typingsOf(const Pattern& pattern, int lanes, Values& values);

/// Patterns for a rule in C++, which says only which ops it starts at.
std::vector<std::string> formsFor(const Rule& rule, Values& values);

}  // namespace ks::verifier
