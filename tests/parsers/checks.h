/// What must hold of any text, beyond what the sanitizers see. A breach throws, which libFuzzer reports.
#pragma once

#include "syntax/file.h"
#include "syntax/highlight.h"
#include "syntax/uop.h"

namespace ks::test {

/// Gives the bytes to `read` as a file would, and to the editor's highlighter. A refusal must be printable.
template <typename Read>
void readAsFile(Notation kind, std::string_view bytes, const Read& read) {
  const Result<SourceFile> file = decodeText("fuzzed", bytes);
  if (file) {
    for (const Token& token : highlight(kind, file->text))
      ensure(token.span.end <= file->text.size(), "a token lies inside its text");
  }
  if (const Result<> outcome = file.and_then(read); !outcome) {
    const std::string message = outcome.error().render();
    if (outcome.error().cause != Diagnostic::Cause::Input) throw InternalError(message);
  }
}

/// Reading also verifies the graph.
inline void checkRoundTrip(const Program& program) {
  const std::string text = printUop(program);
  const Result<Program> twin = readUop({"printed", text});
  if (!twin) throw InternalError(twin.error().render());
  ensure(twin->root.hash() == program.root.hash(), "a printed graph reads back as itself");
  ensure(printUop(*twin) == text, "printing, reading and printing gives the same bytes");
}

}  // namespace ks::test
