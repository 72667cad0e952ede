/// Changing a list in place. The caller has made sure that it has no second name.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

bool changesList(std::string_view method);
/// `list.append(...)` or one of its kin.
Value callListMethod(Sequence& list, std::string_view method, const Values& arguments);
/// `list[index] = value`
void setItem(Sequence& list, const Value& index, const Value& value);

}  // namespace ks::frontend
