#include "ui/text/spirv_text.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace ks::ui {

NarrowSpirv narrowSpirv(std::string_view disassembly) {
  std::string text;
  std::optional<size_t> firstFunction;
  size_t number = 0;
  for (const auto part : std::views::split(disassembly, '\n')) {
    std::string_view line(part);
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const bool opens = line.contains("= OpFunction ");
    if (opens && !firstFunction) firstFunction = number;
    if (number++ > 0) text += '\n';
    const bool outermost = opens || line.empty() || line.ends_with("= OpLabel") || line == "OpFunctionEnd";
    if (firstFunction && !outermost) text += "  ";
    text += line;
  }
  return {std::move(text), firstFunction.value_or(0)};
}

}  // namespace ks::ui
