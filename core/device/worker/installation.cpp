#include "device/worker/installation.h"

#include <filesystem>

namespace ks {

std::string besideProgram(std::string_view fileName) {
  std::error_code ignored;  // Whoever opens the file says that it is missing.
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().concat("/") / fileName;
}

}  // namespace ks
