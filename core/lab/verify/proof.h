/// Asks Z3 whether a rule holds for all values of its variables, and for all bounds that they may have.
#pragma once

#include "lab/verify/instance.h"
#include "lab/verify/z3.h"
#include "rewrite/language/body.h"

namespace ks::verifier {

struct Proof {
  enum class State : uint8_t {
    Holds,
    Fails,
    TooHard,
    Unsayable,  ///< It has a float, or an op that the theories lack.
  };

  State state;
  /// Where it fails: a leaf for each part of the pattern, and a value for each variable.
  std::vector<Leaf> leaves;
  std::vector<Cell> values;
};

/// Z3 must be there.
class Prover {
 public:
  /// A rule of a file, with the dtypes of an instance whose variables are all free.
  Proof prove(const Instance& instance, const language::RuleBody& rule);
  /// What a rule in C++ made of such an instance.
  Proof prove(const Instance& instance, Node after);

 private:
  struct Claim;
  Proof decide(const Claim& claim);
  Proof::State ask(const std::string& commands);

  std::unique_ptr<Z3> z3_;
  std::map<std::string, Proof::State> settled_;  ///< By script. Lanes and targets often change nothing.
};

}  // namespace ks::verifier
