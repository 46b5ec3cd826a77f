#include "experiments/separations/source_files.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "experiments/recordings/wav_writer.hpp"
#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"

namespace icasweep {
namespace {

const std::string source_software = "icasweep";

std::filesystem::path wav_path(const std::filesystem::path& folder, std::int64_t component) {
  return folder / fmt::format("component_{}.wav", component + 1);
}

std::string sources_header(std::int64_t components) {
  std::string text;
  for (std::int64_t k = 0; k < components; ++k) text += fmt::format("component_{},", k + 1);
  text.back() = '\n';
  return text;
}

}  // namespace

std::string sources_csv_signature(const std::filesystem::path& file) {
  std::string line(16 * limits::dimension, '\0');
  std::error_code shown_on_opening;
  if (is_regular_file(file, shown_on_opening)) std::ifstream(file).getline(line.data(), std::ssize(line));
  return sources_header(1 + std::count(line.begin(), line.end(), ','));
}

void write_rows(const ByteSink& write, const Eigen::MatrixXd& signals, char separator) {
  std::string text;
  for (const auto& sample : signals.colwise()) {
    for (const double value : sample) {
      std::array<char, 32> digits{};
      text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}{}"), value, separator));
    }
    text.back() = '\n';
    if (text.size() < 1 << 16) continue;
    write(text);
    text.clear();
  }
  write(text);
}

void write_sources_csv(TextOutput& output, const Eigen::MatrixXd& sources) {
  output.write(sources_header(sources.rows()));
  write_rows([&](std::string_view text) { output.write(text); }, sources, ',');
}

WavFolder::WavFolder(std::filesystem::path folder, std::filesystem::path recording, std::int64_t most_sources,
                     const Permissions& permissions)
    : folder_(std::move(folder)), recording_(std::move(recording)), permissions_(permissions) {
  require_audio_support();
  if (!exists(folder_)) {
    require_writable_place((folder_ / "").parent_path());
    return;
  }
  if (!is_directory(folder_)) throw InputError(fmt::format("{} is not a folder", folder_.string()));
  claim(most_sources);
}

void WavFolder::claim(std::int64_t sources) {
  const auto objection = [&](const std::filesystem::path& file) {
    return is_wav_by(file, source_software) && !equivalent(file, recording_) ? "" : "is not an earlier source";
  };
  const auto lock = std::make_shared<WriterLock>(wav_path(folder_, 0));
  for (std::int64_t k = 0; k < limits::dimension; ++k) {
    const std::filesystem::path file = wav_path(folder_, k);
    if (k >= sources && !(holds_data(file) && is_wav_by(file, source_software))) continue;
    // Replacing or removing what a link leads to would reach outside the folder.
    if (is_symlink(file)) refuse_to_replace(file, "is a link");
    outputs_.emplace_back(file, permissions_, objection, lock);
  }
}

std::vector<std::filesystem::path> WavFolder::files() const {
  std::vector<std::filesystem::path> paths(outputs_.size());
  std::ranges::transform(outputs_, paths.begin(), &OutputFile::path);
  return paths;
}

void WavFolder::write(const Eigen::MatrixXd& sources, double sample_rate, bool keeps_sum) {
  create_directory(folder_);
  if (outputs_.empty()) {
    claim(sources.rows());
    for (const std::filesystem::path& file : files()) {
      if (holds_data(file)) refuse_to_replace(file, "was made during the separation");
    }
  }
  const double common_gain = std::min(1.0, 1 / sources.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>());
  for (; written_ < sources.rows(); ++written_) {
    const auto source = sources.row(written_);
    const double peak = source.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
    write_wav(outputs_.at(written_).draft(), source * (keeps_sum ? common_gain : 0.99 / peak), sample_rate,
              source_software);
  }
}

void WavFolder::publish() {
  for (OutputFile& output : std::span(outputs_).first(written_)) output.publish();
  for (OutputFile& output : std::span(outputs_).subspan(written_)) output.remove();
}

}  // namespace icasweep
