/// Rules from the text of a `.rules` file. docs/rules.md describes the language.
#pragma once

#include <vector>

#include "rewrite/rule.h"

namespace ks {

/// In the order of the file. The rules own all that they need, so they outlive `file`.
Result<std::vector<Rule>> readRules(const SourceFile& file);

}  // namespace ks
