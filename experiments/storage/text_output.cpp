#include "experiments/storage/text_output.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "experiments/storage/input_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

TextOutput::TextOutput(const std::filesystem::path& file, std::string_view kind, std::string_view signature,
                       const Permissions& permissions) {
  if (file.empty() || file == "-") return;
  file_ = file;
  // Renaming would replace a pipe or device, not write to it.
  if (std::error_code shown_on_opening; !is_other(file, shown_on_opening)) {
    output_.emplace(file, permissions, [&](const std::filesystem::path& old) {
      return first_bytes(old, signature.size()) == signature ? "" : fmt::format("is not an earlier {}", kind);
    });
  }
  stream_ = std::fopen((output_ ? output_->draft() : file).c_str(), "wb");
  if (stream_ == nullptr) throw InputError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
  // A full disk then shows in write(), before any of a command's outputs is published.
  std::setvbuf(stream_, nullptr, _IONBF, 0);
}

TextOutput::~TextOutput() {
  if (stream_ != stdout && stream_ != nullptr) std::fclose(stream_);
}

void TextOutput::write(std::string_view text) {
  if (text_ != nullptr) {
    *text_ += text;
  } else if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) {
    fail();
  }
}

void TextOutput::finish() {
  if ((stream_ == stdout ? std::fflush(stdout) : std::fclose(std::exchange(stream_, nullptr))) != 0) fail();
  if (output_) output_->publish();
}

void TextOutput::fail() const {
  throw std::system_error(errno, std::generic_category(),
                          "cannot write " + (file_.empty() ? "to standard output" : file_.string()));
}

}  // namespace icasweep
