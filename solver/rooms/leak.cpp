#include "solver/rooms/leak.hpp"

#include <bit>

#include "solver/rooms/transform.hpp"

namespace icasweep::rooms {
namespace {

constexpr int frames_in_block = 8;

// The squared imaginary coherence of each pair of sources over some frames, beyond chance. Only delays give one,
// whereas the sensors' noise and the least trace of a far stronger source give a real one.
class ImaginaryCoherence {
 public:
  ImaginaryCoherence(int bins, Eigen::Index sources)
      : powers_(Eigen::ArrayXXd::Zero(bins, sources)),
        cross_(Eigen::ArrayXXd::Zero(bins, sources * (sources - 1) / 2)),
        chance_(cross_) {}

  void add(const Eigen::ArrayXXcd& spectra) {
    powers_ += spectra.abs2();
    for (Eigen::Index i = 0, pair = 0; i < spectra.cols(); ++i) {
      for (Eigen::Index j = 0; j < i; ++j, ++pair) {
        const auto product =
            spectra.col(i).imag() * spectra.col(j).real() - spectra.col(i).real() * spectra.col(j).imag();
        cross_.col(pair) += product;
        chance_.col(pair) += product.square();
      }
    }
  }

  // For each pair, the weighted sum over the frequencies and the sum of the weights.
  Eigen::Array2Xd sums() const {
    Eigen::Array2Xd sums(2, cross_.cols());
    for (Eigen::Index i = 0, pair = 0; i < powers_.cols(); ++i) {
      for (Eigen::Index j = 0; j < i; ++j, ++pair) {
        // Empty bands count for nothing, and a few tones do not decide.
        Eigen::ArrayXd weights = (powers_.col(i) + powers_.col(j)).sqrt() + 1e-20;
        weights = weights.min(weights.mean());
        const auto excess = cross_.col(pair).square() - chance_.col(pair);
        sums.col(pair) << (weights * excess / (powers_.col(i) * powers_.col(j) + 1e-40)).sum(), weights.sum();
      }
    }
    return sums;
  }

 private:
  Eigen::ArrayXXd powers_, cross_, chance_;
};

// Like sources can cancel each other's leaks over a whole recording, and notes in unison cohere within a block.
double leak_in(const Eigen::MatrixXd& sources, int frame, Eigen::Index blocks) {
  FrameTransform transform(frame);
  ImaginaryCoherence whole(transform.bins(), sources.rows());
  Eigen::Array2Xd in_blocks = 0 * whole.sums();
  Eigen::ArrayXXcd spectra;
  for (Eigen::Index b = 0; b < blocks; ++b) {
    ImaginaryCoherence block(transform.bins(), sources.rows());
    for (Eigen::Index t = 0; t < frames_in_block; ++t) {
      spectra = transform.spectra_at(sources, b * (sources.cols() / blocks) + t * frame);
      // A few loud frames would otherwise decide.
      spectra *= 1 / std::sqrt(spectra.abs2().sum() + 0.01 * frame * frame);
      block.add(spectra);
      whole.add(spectra);
    }
    in_blocks += block.sums();
  }
  const Eigen::Array2Xd in_all = whole.sums();
  return (in_blocks.row(0) / in_blocks.row(1) + in_all.row(0) / in_all.row(1)).maxCoeff() / 2;
}

}  // namespace

// A quick look clears most instantaneous mixtures.
double filtered_leak(const Eigen::MatrixXd& sources, double sample_rate) {
  const auto frame = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(sample_rate / 50, 32.0, 4096.0))));
  const Eigen::Index blocks = std::min<Eigen::Index>(sources.cols() / frame / frames_in_block, 40);
  if (blocks < 2 || sources.rows() < 2) return 0;
  const double rough = leak_in(sources, frame, std::min<Eigen::Index>(blocks, 6));
  return rough < tolerated_leak / 4 || rough > 10 * tolerated_leak ? rough : leak_in(sources, frame, blocks);
}

}  // namespace icasweep::rooms
