/// What a rule meets in a lowering: targets, options and the other rules of its pass.
#pragma once

#include "rewrite/rewriter.h"

namespace ks::verifier {

struct Firing {
  Node after;
  const Settings* settings;  ///< With `fastMath` only if the rule needs that.
};

class Surroundings {
 public:
  Surroundings(const Rule& rule, std::span<const Rule> all, const Settings& given);

  /// The different nodes that the rule makes of one, on one target or another.
  [[nodiscard]] std::vector<Firing> fire(Node node) const;
  /// Sweeps a program with the rules of the pass, or only with those of files. Says so if that never ends and
  /// this rule is among the causes.
  [[nodiscard]] std::optional<std::string> findLoop(Program program, const Settings& settings,
                                                    bool onlyFiles) const;

 private:
  const Rule& rule_;
  RuleSet pass_;
  RuleSet earlier_;  ///< Required rules that take a node before a rule in C++ can see it.
  std::vector<Settings> settings_;
};

}  // namespace ks::verifier
