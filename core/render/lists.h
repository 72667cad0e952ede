/// Long lists in generated code.
#pragma once

#include <span>
#include <string>

namespace ks {

/// The items between commas, a few on each indented line. It starts with a line break.
inline std::string listInLines(std::span<const std::string> items) {
  constexpr size_t kItemsInLine = 8;
  std::string list;
  for (size_t i = 0; i < items.size(); ++i) {
    list.append(i == 0 ? "" : ",").append(i % kItemsInLine == 0 ? "\n    " : " ").append(items[i]);
  }
  return list;
}

}  // namespace ks
