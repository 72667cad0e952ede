/// Python's own functions, and its module `math`.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/python/choice.h"
#include "frontend/python/operators.h"

namespace ks::frontend {
namespace {

Value listValue(Values items) { return Sequence(Sequence::Kind::List, std::move(items)); }

Value length(const Call& call) {
  const auto* tensor = call["x"].as<Tensor>();
  if (tensor != nullptr && rankOf(tensor->declared()) > 0) return sizeValue(tensor->declared().shape()[0]);
  return itemsOf(call["x"]).size();
}

Value range(const Call& call) {
  const auto limit = [&](std::string_view name) {
    if (isNumber(call[name]) && !asReal(plain(call[name]))) {
      refuse("a limit of `range` must be an integer that is known at compile time",
             "`range` is unrolled; `ks.loop` runs when the kernel does");
    }
    return toInteger(call[name], "a limit of `range`");
  };
  const int64_t start = call.has("stop") ? limit("start") : 0;
  const int64_t stop = limit(call.has("stop") ? "stop" : "start");
  const int64_t step = limit("step");
  if (step == 0) refuse("the step cannot be 0");
  if ((stop - start) / step > kMostItems) {
    refuse(fmt::format("`range` can have at most {} items", kMostItems),
           "a loop is unrolled; work on whole arrays instead");
  }
  Values items;
  for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step) items.emplace_back(i);
  return tupleValue(std::move(items));
}

Value zip(const Call& call) {
  std::vector<Values> columns;
  for (const Value& sequence : *call["items"].items()) columns.push_back(itemsOf(sequence));
  const size_t count = columns.empty() ? 0 : std::ranges::min_element(columns, {}, &Values::size)->size();
  if (toBool(call["strict"]) &&
      std::ranges::any_of(columns, [&](const Values& c) { return c.size() != count; }))
    refuse("the arguments of `zip` have different lengths");
  Values rows;
  for (size_t i = 0; i < count; ++i) {
    Values row;
    for (const Values& column : columns) row.push_back(column[i]);
    rows.push_back(tupleValue(std::move(row)));
  }
  return tupleValue(std::move(rows));
}

Value enumerate(const Call& call) {
  Values rows;
  Integer position = toInteger(call["start"], "`start`");
  for (const Value& item : itemsOf(call["items"])) rows.push_back(tupleValue({position++, item}));
  return tupleValue(std::move(rows));
}

Value reversed(const Call& call) {
  Values items = itemsOf(call["items"]);
  std::ranges::reverse(items);
  return tupleValue(std::move(items));
}

Value extreme(const Call& call, bool largest) {
  const Values& given = *call["items"].items();
  const Values items = given.size() == 1 && !given[0].is<Tensor>() ? itemsOf(given[0]) : given;
  if (items.empty()) refuse(fmt::format("`{}` of nothing has no value", call.function->name));
  if (std::ranges::any_of(items, [](const Value& x) { return x.is<Tensor>() && !isNumber(x); })) {
    refuse(fmt::format("Python's `{}` does not work on arrays", call.function->name),
           fmt::format("write `np.{0}imum(a, b)` or `a.{0}()`", call.function->name));
  }
  Value best = items[0];
  for (const Value& item : items) {
    if ((best.is<Size>() && (item.is<Size>() || item.is<Integer>())) ||
        (item.is<Size>() && best.is<Integer>())) {
      best = sizeValue((largest ? larger : smaller)(toSize(best, "a size"), toSize(item, "a size")));
      continue;
    }
    const Value beats = binary(*call.graph, largest ? ">" : "<", item, best);
    if (const auto* computed = beats.as<Tensor>(); computed != nullptr && isNumber(beats)) {
      best = chooseBetween(computed->node(), item, best).value_or(best);
    } else if (toBool(beats)) {
      best = item;
    }
  }
  return best;
}

Value fold(const Call& call, std::string_view symbol) {
  Value total = call["start"];
  for (const Value& item : itemsOf(call["items"])) {
    total = binary(*call.graph, symbol, total, item);
    if (total.items() != nullptr)
      refuse(fmt::format("`{}` works on numbers and arrays", call.function->name));
  }
  return total;
}

Value absolute(const Call& call) {
  const Value& x = call["x"];
  if (const auto integer = asInteger(x)) return *integer < 0 ? -*integer : *integer;
  if (const auto real = asReal(x)) return std::abs(*real);
  if (const auto* size = x.as<Size>()) return sizeValue(larger(size->sum, 0 - size->sum));
  return callNumpy(*call.graph, "abs", {x});
}

struct MathFunction {
  std::string_view name;
  double (*compute)(double);
  bool givesInteger = false;
};

// clang-format off
constexpr auto kMath = std::to_array<MathFunction>({
  {"sqrt", [](double x) { return std::sqrt(x); }}, {"exp", [](double x) { return std::exp(x); }},
  {"log", [](double x) { return std::log(x); }},   {"log2", [](double x) { return std::log2(x); }},
  {"sin", [](double x) { return std::sin(x); }},   {"cos", [](double x) { return std::cos(x); }},
  {"tanh", [](double x) { return std::tanh(x); }},
  {"floor", [](double x) { return std::floor(x); }, true},
  {"ceil", [](double x) { return std::ceil(x); }, true},
});
// clang-format on

Value callMath(const Call& call, const MathFunction& function) {
  Graph& graph = *call.graph;
  if (function.givesInteger && (call["x"].is<Integer>() || call["x"].is<Size>())) return call["x"];
  if (call["x"].is<Tensor>() && rankOf(call.array("x")) > 0) {
    refuse(fmt::format("`{}` takes one number", call.function->name),
           fmt::format("write `np.{}` for an array", function.name));
  }
  Value x = construct(graph, {kF64, true}, call["x"]);
  if (const auto* known = x.as<double>()) {
    const double result = function.compute(*known);
    if (std::isfinite(*known) && !std::isfinite(result))
      refuse(fmt::format("`{}` has no value at {}", call.function->name, *known));
    x = result;
  } else {
    x = callNumpy(graph, function.name, {x});
  }
  return function.givesInteger ? construct(graph, {kI64, true}, x) : x;
}

void defineMath(Library& library) {
  for (const MathFunction& function : kMath) {
    library.define("math." + std::string(function.name), "x",
                   [&function](const Call& call) { return callMath(call, function); });
  }
  library.define("math.prod", "items | start=1", [](const Call& call) { return fold(call, "*"); });
  for (const std::string module : {"math", "numpy"}) {
    library.defineConstant(module + ".pi", std::numbers::pi);
    library.defineConstant(module + ".e", std::numbers::e);
    library.defineConstant(module + ".inf", std::numeric_limits<double>::infinity());
    library.defineConstant(module + ".nan", std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

void defineBuiltins(Library& library) {
  defineMath(library);
  library.defineConstant("builtins.np", Imported{"numpy"});
  library.defineConstant("builtins.bool", Type{kBool, true});
  library.defineConstant("builtins.int", Type{kI64, true});
  library.defineConstant("builtins.float", Type{kF64, true});
  library.define("builtins.len", "x", length);
  library.define("builtins.abs", "x", absolute);
  library.define("builtins.range", "start stop? step=1", range);
  library.define("builtins.zip", "*items | strict=0", zip);
  library.define("builtins.enumerate", "items start=0", enumerate);
  library.define("builtins.reversed", "items", reversed);
  library.define("builtins.tuple", "items",
                 [](const Call& call) { return tupleValue(itemsOf(call["items"])); });
  library.define("builtins.list", "items",
                 [](const Call& call) { return listValue(itemsOf(call["items"])); });
  library.define("builtins.max", "*items", [](const Call& call) { return extreme(call, true); });
  library.define("builtins.min", "*items", [](const Call& call) { return extreme(call, false); });
  library.define("builtins.sum", "items start=0", [](const Call& call) { return fold(call, "+"); });
}

}  // namespace ks::frontend
