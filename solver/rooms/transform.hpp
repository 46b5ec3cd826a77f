#pragma once

#include <Eigen/Core>
#include <unsupported/Eigen/FFT>

// The short-time Fourier transform.
namespace icasweep::rooms {

inline constexpr int hops_in_frame = 4;

class FrameTransform {
 public:
  explicit FrameTransform(int frame);

  int bins() const { return frame_ / 2 + 1; }
  // Frequencies × channels, of the frame that begins at this sample. What lies outside the recording is 0.
  const Eigen::ArrayXXcd& spectra_at(const Eigen::MatrixXd& samples, Eigen::Index first);
  // What a frame with this spectrum adds to its signal.
  const Eigen::ArrayXd& inverse(const Eigen::ArrayXcd& spectrum);

 private:
  int frame_;
  Eigen::FFT<double> fft_;
  Eigen::ArrayXd window_, signal_;
  Eigen::ArrayXXcd spectra_;
};

// Filters channels × samples into outputs × samples, with no delay. `filters` has a row for each frequency, and a
// column for each channel of each output in turn.
Eigen::MatrixXd filtered(const Eigen::MatrixXd& samples, const Eigen::ArrayXXcd& filters, int threads);

}  // namespace icasweep::rooms
