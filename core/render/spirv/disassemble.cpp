#include "render/spirv/disassemble.h"

#include <algorithm>
#include <memory>

#include <spirv-tools/libspirv.h>

#include "ir/diagnostic.h"

namespace ks::spirv {
namespace {

std::string textOf(const std::vector<uint32_t>& words) {
  constexpr uint32_t kOptions = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT |
                                SPV_BINARY_TO_TEXT_OPTION_NO_HEADER;
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_text made = nullptr;
  const spv_result_t status =
      spvBinaryToText(context.get(), words.data(), words.size(), kOptions, &made, nullptr);
  const std::unique_ptr<spv_text_t, decltype(&spvTextDestroy)> text(made, spvTextDestroy);
  ensure(status == SPV_SUCCESS, "SPIRV-Tools can read the words that the builder wrote");
  return {text->str, text->length};
}

}  // namespace

Code disassemble(Binary module) {
  std::string text = textOf(module.words);
  ensure(std::cmp_equal(std::ranges::count(text, '\n'), module.origins.size()),
         "the disassembler writes one line for each instruction");
  return {.text = std::move(text), .lineNodes = std::move(module.origins), .words = std::move(module.words)};
}

}  // namespace ks::spirv
