#include "frontend/python/lists.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/python/operators.h"
#include "frontend/python/slices.h"

namespace ks::frontend {
namespace {

int64_t positionIn(const Sequence& list, const Value& index) {
  return selectOne(toInteger(index, "an index"), std::ssize(list.items())).constant();
}

}  // namespace

bool changesList(std::string_view method) {
  return method == "append" || method == "extend" || method == "insert" || method == "pop";
}

Value callListMethod(Sequence& list, std::string_view method, const Values& arguments) {
  const int64_t length = std::ssize(list.items());
  const size_t wanted = method == "insert" ? 2 : 1;
  if (arguments.size() != wanted && (method != "pop" || !arguments.empty()))
    refuse(fmt::format("`{}` takes {}", method, wanted == 2 ? "two arguments" : "one argument"));
  if (method == "pop") {
    const int64_t position = positionIn(list, arguments.empty() ? -1 : arguments[0]);
    Value item = list.items()[position];
    list.splice(position, 1, {});
    return item;
  }
  if (method == "insert") {
    const int64_t index = toInteger(arguments[0], "an index");
    list.splice(std::clamp<int64_t>(index < 0 ? index + length : index, 0, length), 0, {arguments[1]});
  } else {
    list.splice(length, 0, method == "extend" ? itemsOf(arguments[0]) : arguments);
  }
  return None();
}

void setItem(Sequence& list, const Value& index, const Value& value) {
  list.splice(positionIn(list, index), 1, {value});
}

}  // namespace ks::frontend
