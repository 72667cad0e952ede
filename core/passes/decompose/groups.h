/// The C++ rules of the pass `decompose`, by the file that holds them.
#pragma once

#include <vector>

#include "rewrite/rule.h"

namespace ks::formula {

std::vector<Rule> narrowFloatRules();
/// Casts to and from the narrow floats, as work on their bits. They hide round trips, so they come last.
std::vector<Rule> floatBitsRules();
std::vector<Rule> integerRules();
std::vector<Rule> bitRules();
std::vector<Rule> threefryRules();
std::vector<Rule> remainderRules();
std::vector<Rule> quotientRules();
std::vector<Rule> multiplyAddRules();
std::vector<Rule> transcendentalRules();

/// An exact rule without which some op would reach a renderer that lacks it.
inline Rule requiredRule(std::string name, std::string comment, std::vector<Op> ops,
                         std::function<Rewrite(Node, const Settings&)> apply) {
  return {std::move(name), std::move(comment), std::move(ops), std::move(apply), Exactness::Exact, true};
}

}  // namespace ks::formula
