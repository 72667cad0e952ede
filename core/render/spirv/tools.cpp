#include "render/spirv/tools.h"

#include <algorithm>
#include <memory>

#include <spirv-tools/libspirv.h>

#include "ir/diagnostic.h"

namespace ks::spirv {
namespace {

using Context = std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)>;

Context contextFor(spv_target_env environment) { return {spvContextCreate(environment), spvContextDestroy}; }

/// Frees the diagnostic.
std::string takeMessage(spv_diagnostic made) {
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(made,
                                                                                      spvDiagnosticDestroy);
  const std::string_view message = diagnostic ? diagnostic->error : "SPIRV-Tools gives no reason";
  return std::string(message.substr(0, message.find_last_not_of(" \n") + 1));
}

std::string textOf(const std::vector<uint32_t>& words) {
  constexpr uint32_t kOptions = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT |
                                SPV_BINARY_TO_TEXT_OPTION_NO_HEADER;
  const Context context = contextFor(SPV_ENV_UNIVERSAL_1_6);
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

Result<std::vector<uint32_t>> assemble(std::string_view text) {
  const Context context = contextFor(SPV_ENV_UNIVERSAL_1_6);
  spv_binary made = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t status =
      spvTextToBinaryWithOptions(context.get(), text.data(), text.size(),
                                 SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &made, &diagnostic);
  const std::unique_ptr<spv_binary_t, decltype(&spvBinaryDestroy)> binary(made, spvBinaryDestroy);
  std::string message = takeMessage(diagnostic);
  if (status != SPV_SUCCESS) return fail(std::move(message));
  return std::vector(binary->code, binary->code + binary->wordCount);
}

std::optional<std::string> findFault(std::span<const uint32_t> module, bool isShader) {
  const Context context = contextFor(isShader ? SPV_ENV_VULKAN_1_1 : SPV_ENV_UNIVERSAL_1_1);
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t status = spvValidateBinary(context.get(), module.data(), module.size(), &diagnostic);
  std::string message = takeMessage(diagnostic);
  return status == SPV_SUCCESS ? std::nullopt : std::optional(std::move(message));
}

}  // namespace ks::spirv
