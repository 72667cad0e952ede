/// Makes object files' functions callable in this process. ORC's headers stay behind this one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/diagnostic.h"

namespace llvm::orc {
class LLJIT;
}

namespace ks {

class Linker {
 public:
  Linker();
  ~Linker();

  /// Replaces the objects. The process's symbols are left out, so code that calls the C library fails to
  /// link.
  Result<> load(const std::vector<std::string>& objects);
  Result<void*> find(const std::string& function);

 private:
  Result<> start();

  std::string errors_;
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

}  // namespace ks
