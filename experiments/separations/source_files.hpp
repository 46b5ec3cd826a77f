#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <string>
#include <vector>

#include "experiments/storage/text_output.hpp"

// The sources, for programs that do not read HDF5.
namespace icasweep {

// The header that the file has if it is a table of sources with no column added.
std::string sources_csv_signature(const std::filesystem::path& file);

// A row for each sample, in digits that read back exactly.
void write_rows(const ByteSink& write, const Eigen::MatrixXd& signals, char separator);
void write_sources_csv(TextOutput& output, const Eigen::MatrixXd& sources);

// component_1.wav, component_2.wav, ... None appears before all are written.
class WavFolder {
 public:
  // Throws InputError unless the folder can take that many sources without the loss of any file but earlier sources.
  WavFolder(std::filesystem::path folder, std::filesystem::path recording, std::int64_t most_sources,
            const Permissions& permissions);

  // Those that publish() may replace or remove.
  std::vector<std::filesystem::path> files() const;

  // Each is scaled to a peak of 0.99. With `keeps_sum` they share one gain, which is 1 unless that would clip.
  void write(const Eigen::MatrixXd& sources, double sample_rate, bool keeps_sum);
  // Earlier sources with higher numbers are removed.
  void publish();

 private:
  void claim(std::int64_t sources);

  std::filesystem::path folder_;
  std::filesystem::path recording_;
  Permissions permissions_;
  std::vector<OutputFile> outputs_;
  std::int64_t written_ = 0;  // the first of those
};

}  // namespace icasweep
