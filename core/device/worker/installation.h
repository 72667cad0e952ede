/// Where the parts of Kernelscope that are files of their own lie: beside the running program.
#pragma once

#include <string>
#include <string_view>

namespace ks {

std::string besideProgram(std::string_view fileName);

}  // namespace ks
