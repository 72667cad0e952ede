#include "render/spirv/raw.h"

#include <algorithm>
#include <sstream>

#include "render/contract.h"
#include "render/forms.h"
#include "render/raw.h"
#include "render/spirv/tools.h"

namespace ks::spirv {

Result<Value> writeRaw(Flavour& flavour, const LinearKernel& kernel, Node raw,
                       std::span<const Value> operands) {
  Builder& builder = flavour.builder();
  Scalars& scalars = flavour.scalars();
  const Value result{builder.newId(), heldType(raw.dtype())};
  std::vector<std::string> names{fmt::format("%{}", result.id)};
  for (const Value operand : operands) names.push_back(fmt::format("%{}", operand.id));

  std::istringstream words(fillIn(raw, names));
  std::string target;
  std::string equals;
  std::string name;
  std::string rest;
  words >> target >> equals >> name;
  std::getline(words, rest, '\0');
  const auto refuse = [&](std::string_view reason) {
    return cannotRender(
        kernel, raw, reason,
        fmt::format("write one instruction, like \"$0 = OpBitCount $1\", or \"$0 = NAME $1\" for one of {}",
                    scalars.library()));
  };
  // Ids of its own, strings and bare words would let it reach into the rest of the module.
  const bool isPlain = raw.name().find_first_of("%\"!") == std::string_view::npos;
  if (target != names[0] || equals != "=" || name.empty() || !isPlain)
    return refuse("it is not of the form $0 = NAME $1 ...");

  const Id type = scalars.type(result.dtype);
  const Id library = builder.import(scalars.library());
  const std::string instruction = name.starts_with("Op")
                                      ? fmt::format("{} %{}", name, type)
                                      : fmt::format("OpExtInst %{} %{} {}", type, library, name);
  const Result<std::vector<uint32_t>> module = assemble(fmt::format(
      "%{} = OpExtInstImport \"{}\"\n{} = {}{}", library, scalars.library(), target, instruction, rest));
  if (!module) return refuse(module.error().message);
  const std::vector<Instruction> written = decode(*module).value();
  if (written.size() != 2 || written[1].at(1) != result.id)
    return refuse("it is not one instruction with a value");
  builder.emit(written[1].op, {written[1].operands});
  return result;
}

Result<> validateRawCode(const Program& program, const Binary& module, Dialect dialect) {
  const auto hasRaw = [](const LinearKernel& kernel) {
    return std::ranges::contains(kernel.order, Op::Raw, &Node::op);
  };
  if (std::ranges::none_of(program.kernels, hasRaw)) return {};
  const std::optional<std::string> fault = findFault(module.words, dialect == Dialect::Shader);
  if (!fault) return {};
  return fail(fmt::format("the raw code of '{}' is not valid SPIR-V: {}", program.name, *fault));
}

}  // namespace ks::spirv
