/// Reads a kernel file, a subset of Python with NumPy, into a tensor graph. docs/language.md describes it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/program.h"

namespace ks {

struct KernelOptions {
  /// The function to read. Empty stands for the last one with annotated parameters.
  std::string kernel;
  /// From `--set NAME=VALUE`: a Python expression for a module constant, or a number for a run-time size.
  std::map<std::string, std::string, std::less<>> values;
};

/// The program's root is a sink of the tensors that the kernel returns.
Result<Program> readKernel(const SourceFile& file, const KernelOptions& options = {});

/// The functions with annotated parameters, in the order of the file. Works on broken text too.
std::vector<std::string> kernelNames(const SourceFile& file);

}  // namespace ks
