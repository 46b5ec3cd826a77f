#include "analysis/report/separation/spectrum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace icasweep {
namespace {

constexpr std::int64_t shortest_frame = 8, longest_frame = 4096;
constexpr std::int64_t samples_transformed = 60'000'000;  // of all the signals, in about a second
constexpr double band_ratio = 1.04;

// Short enough that a few fit, since one frame's spectrum is mostly noise.
int frame_for(std::int64_t samples) {
  return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp(samples / 4, shortest_frame, longest_frame)));
}

}  // namespace

SpectrumEstimator::SpectrumEstimator(std::int64_t samples, int signals)
    : frame_(frame_for(samples)),
      frames_(std::min(2 * samples / frame_, samples_transformed / signals / frame_) + 1),
      transform_(frame_),
      band_edges_{1} {
  while (band_edges_.back() < transform_.bins())
    band_edges_.push_back(std::min(static_cast<int>(band_ratio * band_edges_.back()) + 1, transform_.bins()));
}

std::vector<double> SpectrumEstimator::band_frequencies() const {
  std::vector<double> frequencies(band_edges_.size() - 1);
  for (std::size_t band = 0; band < frequencies.size(); ++band)
    frequencies[band] = (band_edges_[band] + band_edges_[band + 1] - 1) / 2.0 / frame_;
  return frequencies;
}

Eigen::ArrayXd SpectrumEstimator::in_bands(const Eigen::ArrayXd& power) const {
  Eigen::ArrayXd bands(band_edges_.size() - 1);
  for (Eigen::Index band = 0; band < bands.size(); ++band)
    bands[band] = power.segment(band_edges_[band], band_edges_[band + 1] - band_edges_[band]).mean();
  return bands;
}

Eigen::ArrayXd SpectrumEstimator::power(const Eigen::ArrayXd& signal) {
  // A gap's edges spread power over all frequencies, so frames with gaps count only if there are no others.
  Eigen::ArrayXd of_whole = Eigen::ArrayXd::Zero(transform_.bins()), of_broken = of_whole;
  const Eigen::Index length = std::min<Eigen::Index>(frame_, signal.size());
  for (std::int64_t turn = 0; turn < frames_; ++turn) {
    const auto frame = signal.segment(turn * (signal.size() - length) / std::max<std::int64_t>(frames_ - 1, 1), length);
    const Eigen::Index present = length - frame.isNaN().count();
    if (present == 0) continue;
    const double mean = frame.isNaN().select(0, frame).sum() / static_cast<double>(present);
    const Eigen::MatrixXd centred = frame.isNaN().select(0, frame - mean).transpose();
    (present == length ? of_whole : of_broken) += transform_.spectra_at(centred, 0).col(0).abs2();
  }
  return of_whole.sum() > 0 ? of_whole : of_broken;
}

}  // namespace icasweep
