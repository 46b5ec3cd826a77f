#pragma once

#include <Eigen/Core>

// Tells a room from an instantaneous mixture.
namespace icasweep::rooms {

// How far two sources are delayed copies of each other at most. It is below 0.01 for voices that were mixed
// instantaneously, and above 0.04 in rooms.
double filtered_leak(const Eigen::MatrixXd& sources, double sample_rate);
inline constexpr double tolerated_leak = 0.0225;

}  // namespace icasweep::rooms
