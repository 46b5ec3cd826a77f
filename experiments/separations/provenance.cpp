#include "experiments/separations/provenance.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <fstream>

#include "experiments/separations/stored_separation.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// Relative to a source's size. A WAV file's floats are good to 1e-7.
constexpr double source_tolerance = 1e-5;

// Whatever the options, a source of the instantaneous model is a weighted sum of the channels, plus a constant.
class ChannelSpan {
 public:
  explicit ChannelSpan(const Eigen::MatrixXd& channels) : samples_(channels.cols()), channels_(thinned(channels)) {}

  // A room's sources are no such sums, but their total is the first channel. A WAV file has 0 for a missing value.
  bool holds_wavs(std::span<const std::filesystem::path> files) {
    Eigen::MatrixXd sources(channels_.rows(), std::ssize(files));
    for (Eigen::Index k = 0; k < sources.cols(); ++k) {
      const Eigen::MatrixXd source = read_signals(files[k]).values;
      if (source.cols() != samples_ || source.rows() != 1) return false;
      sources.col(k) = thinned(source);
    }
    const Eigen::VectorXd total = sources.rowwise().sum();
    return holds((total.array() == 0).select(NAN, total));
  }

  bool holds_csv(const std::filesystem::path& file) {
    std::ifstream table(file);
    std::string line;
    std::getline(table, line);
    Eigen::MatrixXd sources(channels_.rows(), 1 + std::ranges::count(line, ','));
    std::int64_t sample = 0;
    for (; std::getline(table, line); ++sample) {
      if (sample >= samples_ || sample % stride() != 0) continue;
      char* next = line.data();
      for (double& value : sources.row(sample / stride())) value = std::strtod(next + (*next == ',' ? 1 : 0), &next);
    }
    return sample == samples_ && (holds(sources) || holds(sources.rowwise().sum()));
  }

 private:
  // Four samples for each of the most channels that a recording may have are enough to judge by.
  std::int64_t stride() const { return std::max<std::int64_t>(1, samples_ / 4096); }

  Eigen::MatrixXd thinned(const Eigen::MatrixXd& signals) const {
    return signals(Eigen::indexing::all, Eigen::seq(0, Eigen::indexing::last, stride())).transpose();
  }

  static std::vector<Eigen::Index> complete_columns(const Eigen::MatrixXd& values) {
    std::vector<Eigen::Index> columns;
    for (Eigen::Index i = 0; i < values.cols(); ++i) {
      if (values.col(i).allFinite()) columns.push_back(i);
    }
    return columns;
  }

  static Eigen::MatrixXd standardised(Eigen::MatrixXd columns) {
    for (auto column : columns.colwise()) {
      column.array() -= column.mean();
      column.stableNormalize();
    }
    return columns;
  }

  // A channel that is missing where the sources are known can have had no part in them.
  bool holds(const Eigen::MatrixXd& sources) {
    if (const std::vector<Eigen::Index> known = complete_columns(sources.transpose()); known != known_) {
      const Eigen::MatrixXd channels = channels_(known, Eigen::indexing::all);
      const std::vector<Eigen::Index> complete = complete_columns(channels);
      if (known.empty() || complete.empty()) return false;
      span_.compute(standardised(channels(Eigen::indexing::all, complete)));
      known_ = known;
    }
    if (known_.empty()) return false;
    const Eigen::MatrixXd rotated =
        span_.householderQ().transpose() * standardised(sources(known_, Eigen::indexing::all));
    return rotated.bottomRows(rotated.rows() - span_.rank()).norm() < source_tolerance;
  }

  std::int64_t samples_;
  Eigen::MatrixXd channels_;         // every stride()-th sample, with a column for each channel
  std::vector<Eigen::Index> known_;  // the rows of those that `span_` was made of
  Eigen::ColPivHouseholderQR<Eigen::MatrixXd> span_;
};

}  // namespace

void require_same_recording(const SeparationOutputs& outputs, const std::filesystem::path& recording,
                            SignalChoice choice, const Signals& signals) {
  std::vector<std::filesystem::path> in_doubt{outputs.separation, outputs.csv};
  in_doubt.insert(in_doubt.end(), outputs.wavs.begin(), outputs.wavs.end());
  std::erase_if(in_doubt, std::not_fn(holds_data));
  const auto compare_with = [&](const Signals& recorded) {
    std::optional<ChannelSpan> span;
    std::erase_if(in_doubt, [&](const std::filesystem::path& file) {
      if (file == outputs.separation) return StoredSeparation(file).separates(recorded);
      if (!span) span.emplace(recorded.values);
      return file == outputs.csv ? span->holds_csv(file) : span->holds_wavs({&file, 1});
    });
    const auto wavs = std::ranges::find_first_of(in_doubt, outputs.wavs);
    if (wavs != in_doubt.end() && span && span->holds_wavs({wavs, in_doubt.end()}))
      in_doubt.erase(wavs, in_doubt.end());
  };
  compare_with(signals);

  // An earlier run may have chosen other channels: those that its separation names, or some of the usual ones.
  std::vector<std::vector<std::string>> other_choices(choice.channels.empty() ? 0 : 1);
  if (holds_data(outputs.separation))
    other_choices.push_back(LabelledReader(outputs.separation).read_strings("channel"));
  for (const std::vector<std::string>& channels : other_choices) {
    if (in_doubt.empty() || channels == signals.channels) continue;
    choice.channels = channels;
    try {
      compare_with(read_signals(recording, choice));
    } catch (const InputError&) {  // the recording has no such channels
    }
  }
  if (!in_doubt.empty()) refuse_to_replace(in_doubt.front(), "holds the sources of another recording");
}

}  // namespace icasweep
