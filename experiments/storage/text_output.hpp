#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string_view>

#include "experiments/storage/output_file.hpp"

namespace icasweep {

// Takes a file's contents, piece by piece.
using ByteSink = std::function<void(std::string_view)>;

// Text on its way to standard output, to a string, to a pipe or device, or to an OutputFile that appears at finish().
class TextOutput {
 public:
  TextOutput() = default;
  explicit TextOutput(std::string& text) : text_(&text) {}
  // An empty path or "-" is standard output. A file that exists is replaced only if it is empty or begins with
  // `signature`, as an earlier `kind` would; otherwise, or if it cannot be written, this throws InputError.
  TextOutput(const std::filesystem::path& file, std::string_view kind, std::string_view signature,
             const Permissions& permissions);
  TextOutput(const TextOutput&) = delete;
  TextOutput& operator=(const TextOutput&) = delete;
  ~TextOutput();

  void write(std::string_view text);
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> form, Arguments&&... arguments) {
    write(fmt::format(form, std::forward<Arguments>(arguments)...));
  }
  void finish();

 private:
  [[noreturn]] void fail() const;

  std::string* text_ = nullptr;
  std::FILE* stream_ = stdout;
  std::filesystem::path file_;
  std::optional<OutputFile> output_;
};

}  // namespace icasweep
