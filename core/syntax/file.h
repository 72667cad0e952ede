/// Reading and writing whole files, with errors that name the file and the cause.
#pragma once

#include <filesystem>

#include "ir/diagnostic.h"

namespace ks {

/// A UTF-8 text, without its byte-order mark and with every line ending as `\n`.
Result<SourceFile> readFile(const std::filesystem::path& path);

/// What `readFile` makes of a file's bytes.
Result<SourceFile> decodeText(std::string name, std::string_view bytes);

/// A file's bytes as they are. One that is larger than the machine's memory is refused.
Result<std::string> readBytes(const std::filesystem::path& path);

/// Replaces the file all at once: after a failure or a crash, the old one is still whole.
Result<> writeFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ks
