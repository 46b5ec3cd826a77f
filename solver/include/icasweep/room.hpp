#pragma once

#include <Eigen/Core>
#include <set>
#include <vector>

namespace icasweep {

namespace limits {
inline constexpr int microphones = 8;
}

// Unmixes a recording of a room, with a complex matrix for each frequency of a short-time Fourier transform. Its
// frames have a Hann window, and overlap by three quarters.
struct RoomUnmixing {
  int frame = 0;                           // in samples
  std::vector<Eigen::MatrixXcd> unmixing;  // outputs × channels, square, for each of frame / 2 + 1 frequencies
  // With more microphones than sources, a source is the sum of several outputs. Components count from 0.
  std::vector<int> component_of;
  int reference = 0;  // the channel to which the sources sum
};

// Those components together, as each microphone hears them. `centred` is channels × samples, less their means.
Eigen::MatrixXd images_of(const std::set<int>& components, const RoomUnmixing& room, const Eigen::MatrixXd& centred,
                          int threads = 1);

}  // namespace icasweep
