#include "solver/rooms/transform.hpp"

#include "icasweep/portable_math.hpp"
#include "solver/separation/chunks.hpp"

namespace icasweep::rooms {

FrameTransform::FrameTransform(int frame) : frame_(frame), window_(frame), signal_(frame) {
  fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  // The squares of the overlapping windows sum to 1.
  for (int i = 0; i < frame; ++i) window_[i] = (1 - portable::cos_pi(2.0 * i / frame)) / std::sqrt(6.0);
}

const Eigen::ArrayXXcd& FrameTransform::spectra_at(const Eigen::MatrixXd& samples, Eigen::Index first) {
  const Eigen::Index begin = std::max<Eigen::Index>(first, 0), count = std::min(first + frame_, samples.cols()) - begin;
  spectra_.resize(bins(), samples.rows());
  for (Eigen::Index channel = 0; channel < samples.rows(); ++channel) {
    if (count < frame_) signal_.setZero();
    signal_.segment(begin - first, count) =
        samples.row(channel).segment(begin, count).transpose().array() * window_.segment(begin - first, count);
    fft_.fwd(spectra_.col(channel).data(), signal_.data(), frame_);
  }
  return spectra_;
}

const Eigen::ArrayXd& FrameTransform::inverse(const Eigen::ArrayXcd& spectrum) {
  fft_.inv(signal_.data(), spectrum.data(), frame_);
  return signal_ *= window_;
}

Eigen::MatrixXd filtered(const Eigen::MatrixXd& samples, const Eigen::ArrayXXcd& filters, int threads) {
  const auto frame = static_cast<int>(2 * (filters.rows() - 1));
  const Eigen::Index hop = frame / hops_in_frame, channels = samples.rows();
  Eigen::MatrixXd outputs = Eigen::MatrixXd::Zero(filters.cols() / channels, samples.cols());
  // Each chunk takes every frame that reaches into it, and so writes nothing that another does.
  const auto chunks = separation::Chunks::of_length(samples.cols(), 96 * hop);
  chunks.for_each(threads, [&](int chunk) {
    FrameTransform transform(frame);
    const Eigen::Index begin = chunks.first(chunk), end = begin + chunks.size(chunk);
    Eigen::ArrayXcd spectrum(filters.rows());
    for (Eigen::Index first = begin - frame + hop; first < end; first += hop) {
      const Eigen::ArrayXXcd& spectra = transform.spectra_at(samples, first);
      const Eigen::Index from = std::max(first, begin), count = std::min(first + frame, end) - from;
      for (Eigen::Index row = 0; row < outputs.rows(); ++row) {
        spectrum = filters.col(row * channels) * spectra.col(0);
        for (Eigen::Index c = 1; c < channels; ++c) spectrum += filters.col(row * channels + c) * spectra.col(c);
        outputs.row(row).segment(from, count) += transform.inverse(spectrum).segment(from - first, count).matrix();
      }
    }
  });
  return outputs;
}

}  // namespace icasweep::rooms
