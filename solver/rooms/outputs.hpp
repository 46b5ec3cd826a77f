#pragma once

#include <Eigen/Core>
#include <complex>
#include <span>
#include <vector>

namespace icasweep::rooms {

// Sixteen frequencies make a group, whatever a vector holds, so that every processor gives the same bits. Those of a
// group lie far apart, and their neighbours are in the same lanes of the next group.
inline constexpr int group_width = 16;
struct alignas(64) Lanes {
  float of[group_width];
};

// The outputs y = W x at every frequency, as they are being separated.
struct Outputs {
  Outputs(int bin_count, int frame_count, int output_count)
      : bins(bin_count),
        groups((bins + group_width - 1) / group_width),
        frames(frame_count),
        size(output_count),
        values(static_cast<std::size_t>(groups) * rows() * size * 2),
        powers(static_cast<std::size_t>(groups) * frames * size) {}

  // The frames are followed by the columns of W, which change just as they do, and then by the weights with which the
  // outputs sum to the reference microphone.
  int rows() const { return frames + size + 1; }
  int weights_row() const { return frames + size; }

  Lanes* values_of(int group) { return &values[static_cast<std::size_t>(group) * rows() * size * 2]; }
  std::size_t place(int bin, int row, int output) const {
    return ((static_cast<std::size_t>(bin % groups) * rows() + row) * size + output) * 2;
  }
  std::complex<float> at(int bin, int row, int output) const {
    return {values[place(bin, row, output)].of[bin / groups], values[place(bin, row, output) + 1].of[bin / groups]};
  }
  void set(int bin, int row, int output, std::complex<float> value) {
    values[place(bin, row, output)].of[bin / groups] = value.real();
    values[place(bin, row, output) + 1].of[bin / groups] = value.imag();
  }

  int bins, groups, frames, size;
  std::vector<Lanes> values;  // [group][row][output][real, imaginary]
  std::vector<Lanes> powers;  // [group][frame][output]: |y|², with a mean of 1 over the frames
};

// The variance that each output is taken to have in each frame: its mean power in some groups, plus a common part.
struct Variances {
  std::span<const Lanes> nearby;  // the powers of whole groups
  const float* common;            // [frame][output]
};

// One round of iterative source steering (Scheibler and Ono, 2020) on a group, unless `variances` is null. Either way
// it leaves the group's new powers in `powers`.
void steer(Outputs& outputs, int group, const Variances* variances, Lanes* powers);

// Puts the outputs of every frequency in the same order of sources.
void align(Outputs& outputs, int threads);

// How much the sizes of two outputs rise and fall together: a correlation over the frames, averaged by power over the
// frequencies. The diagonal has the outputs' powers at the reference microphone.
Eigen::MatrixXd dependence_of(const Outputs& outputs);

}  // namespace icasweep::rooms
