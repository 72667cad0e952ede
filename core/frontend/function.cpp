#include "frontend/function.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "frontend/numpy/conversion.h"

namespace ks::frontend {
namespace {

using Kind = Parameter::Kind;

// clang-format off
/// Real names that one might take for a misspelling of ours.
constexpr auto kMissing = std::to_array<std::pair<std::string_view, std::string_view>>({
  {"builtins", " dict filter getattr isinstance iter map next open print set str type "},
  {"numpy", " allclose angle append arccosh arcsinh arctanh argsort argwhere bincount block cbrt choose conj convolve cov cross"
            " delete exp10 fft fix frexp gcd gradient histogram imag insert interp isclose isin kron lcm ldexp logaddexp2"
            " logspace median modf nanargmax nanargmin nanmax nanmean nanmin nanprod nanstd nansum nanvar nonzero"
            " put random real resize rot90 select sinc sort unique "},
  {"numpy.linalg", " det eig inv pinv qr solve svd "},
  {"scipy.special", " erfc erfcx erfi erfinv logit "},
  {"math", " dist frexp fsum lcm ldexp modf perm "},
  {"ndarray", " argsort fill flat imag nonzero put real resize sort strides tolist "},
});
// clang-format on

std::string usage(const Function& function) {
  std::vector<std::string> names;
  for (const Parameter& parameter : function.parameters) {
    names.push_back((parameter.kind == Kind::Rest ? "*" : "") + parameter.name);
  }
  return fmt::format("it is `{}({})`", function.name, fmt::join(names, ", "));
}

[[noreturn]] void refuseKeyword(const Function& function, const std::string& keyword) {
  std::vector<std::string> names;
  for (const Parameter& parameter : function.parameters) names.push_back(parameter.name);
  const std::string hint = suggestion(keyword, names);
  refuse(fmt::format("`{}` takes no argument `{}`", function.name, keyword),
         hint.empty() ? usage(function) : hint);
}

/// A path as it is usually written.
std::string written(std::string path) {
  if (path.starts_with("numpy.")) return path.replace(0, 5, "np");
  if (path.starts_with("kernelscope.")) return path.replace(0, 11, "ks");
  if (path.starts_with("builtins.") || path.starts_with("ndarray.")) path.erase(0, path.find('.') + 1);
  return path;
}

std::vector<std::optional<Value>> placePositional(const Function& function, const Values& given) {
  std::vector<std::optional<Value>> slots(function.parameters.size());
  auto next = given.begin();
  for (size_t i = 0; i < slots.size(); ++i) {
    if (function.parameters[i].kind == Kind::Rest) {
      slots[i] = tupleValue(Values(std::exchange(next, given.end()), given.end()));
    } else if (function.parameters[i].kind == Kind::Positional && next != given.end()) {
      slots[i] = *next++;
    }
  }
  if (next != given.end()) refuse(fmt::format("too many arguments for `{}`", function.name), usage(function));
  return slots;
}

}  // namespace

const Value& Call::operator[](std::string_view parameter) const {
  const auto found = std::ranges::find(function->parameters, parameter, &Parameter::name);
  ensure(found != function->parameters.end(), "a library function reads only its own parameters");
  return values[found - function->parameters.begin()];
}

Node Call::array(std::string_view parameter) const { return toArray(*graph, (*this)[parameter]); }

Value Call::view(Node node) const {
  return values[0].is<Tensor>() ? values[0].as<Tensor>()->view(node) : Tensor(node);
}

DType Call::dtypeOr(DType fallback) const { return has("dtype") ? toDType((*this)["dtype"]) : fallback; }

Value Function::operator()(Graph& graph, CallArguments arguments) const {
  std::vector<std::optional<Value>> slots = placePositional(*this, arguments.positional);
  for (auto& [keyword, value] : arguments.keywords) {
    const auto found = std::ranges::find(parameters, keyword, &Parameter::name);
    if (found == parameters.end()) refuseKeyword(*this, keyword);
    std::optional<Value>& slot = slots[found - parameters.begin()];
    if (slot) refuse(fmt::format("`{}` is given the argument `{}` twice", name, keyword), usage(*this));
    slot = std::move(value);
  }
  Call call{&graph, this};
  for (size_t i = 0; i < slots.size(); ++i) {
    const std::optional<Value>& value = slots[i] ? slots[i] : parameters[i].fallback;
    if (!value) refuse(fmt::format("`{}` needs the argument `{}`", name, parameters[i].name), usage(*this));
    call.values.push_back(*value);
  }
  return body(call);
}

Library::Library() {
  for (const auto define :
       {defineBuiltins, defineComparisons, defineContractions, defineCreation, defineDTypes,
        defineElementwise, defineGathers, defineIntrinsics, defineJoining, defineLoops, defineMath,
        defineMovement, definePadding, definePowers, defineReductions, defineStatistics}) {
    define(*this);
  }
}

void Library::define(const std::string& path, std::string_view signature, Function::Body body) {
  Function& function = functions_[path] = {.name = written(path), .body = std::move(body)};
  Kind kind = Kind::Positional;
  for (const auto piece : std::views::split(signature, ' ')) {
    const std::string_view word(piece);
    if (word == "|") {
      kind = Kind::KeywordOnly;
    } else if (word.starts_with('*')) {
      function.parameters.push_back({std::string(word.substr(1)), Kind::Rest});
    } else if (word.ends_with('?')) {
      function.parameters.push_back({std::string(word.substr(0, word.size() - 1)), kind, None()});
    } else if (const size_t equals = word.find('='); equals != std::string_view::npos) {
      const Integer fallback = std::stoi(std::string(word.substr(equals + 1)));
      function.parameters.push_back({std::string(word.substr(0, equals)), kind, fallback});
    } else {
      function.parameters.push_back({std::string(word), kind});
    }
  }
  defineConstant(path, &function);
}

void Library::defineWithMethod(const std::string& name, std::string_view signature,
                               const Function::Body& body) {
  define("numpy." + name, signature, body);
  define("ndarray." + name, signature, body);
}

const Value* Library::find(std::string_view path) const {
  const auto found = values_.find(path);
  return found == values_.end() ? nullptr : &found->second;
}

std::vector<std::string> Library::namesIn(std::string_view module) const {
  const std::string prefix = std::string(module) + ".";
  std::vector<std::string> names;
  for (auto at = values_.lower_bound(prefix); at != values_.end() && at->first.starts_with(prefix); ++at) {
    std::string name = at->first.substr(prefix.size(), at->first.find('.', prefix.size()) - prefix.size());
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return names;
}

const Library& library() {
  static const Library kLibrary;
  return kLibrary;
}

bool isMissing(std::string_view path) {
  const size_t dot = path.rfind('.');
  return std::ranges::any_of(kMissing, [&](const auto& row) {
    return row.first == path.substr(0, dot) && row.second.contains(fmt::format(" {} ", path.substr(dot + 1)));
  });
}

Value libraryValue(const std::string& path) {
  if (const Value* found = library().find(path)) return *found;
  const size_t dot = path.rfind('.');
  if (dot == std::string::npos || !library().namesIn(path).empty()) return Imported{path};
  const std::string module = path.substr(0, dot);
  if (library().namesIn(module).empty()) {
    refuseUnsupported("`" + written(path) + "`",
                      suggestion(module, {"kernelscope", "math", "ml_dtypes", "numpy", "scipy.special"}));
  }
  const std::string hint = suggestion(path.substr(dot + 1), library().namesIn(module), written(module + "."));
  if (hint.empty() || isMissing(path)) refuseUnsupported("`" + written(path) + "`");
  refuse(fmt::format("unknown name `{}`", written(path)), hint);
}

}  // namespace ks::frontend
