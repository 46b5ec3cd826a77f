#pragma once

#include <Eigen/Core>
#include <string>

namespace icasweep {

// A signal in about a byte for each point, as Base64 text. web/separation/signals.js reads it.
//
// With a `stride` of 1 the points are the samples. Otherwise each 2 × stride samples give two points, their least and
// their greatest, so that no spike is lost. Points come in blocks of 256, each after its lowest and highest value as
// two big-endian floats. A point is its level between those, from 0 to 254, or 255 for NaN.
std::string packed_waveform(const Eigen::ArrayXd& signal, std::int64_t stride);

}  // namespace icasweep
