#include "analysis/report/separation/waveform.hpp"

#include <bit>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

namespace icasweep {
namespace {

constexpr Eigen::Index points_in_block = 256;
constexpr int highest_level = 254, missing_level = 255;

Eigen::ArrayXd extremes_of(const Eigen::ArrayXd& signal, Eigen::Index length) {
  Eigen::ArrayXd points(2 * ((signal.size() + length - 1) / length));
  for (Eigen::Index first = 0, point = 0; first < signal.size(); first += length) {
    const auto stretch = signal.segment(first, std::min(length, signal.size() - first));
    points[point++] = stretch.minCoeff<Eigen::PropagateNumbers>();
    points[point++] = stretch.maxCoeff<Eigen::PropagateNumbers>();
  }
  return points;
}

void append_block(std::string& bytes, const Eigen::ArrayXf& points) {
  const float low = points.minCoeff<Eigen::PropagateNumbers>(), high = points.maxCoeff<Eigen::PropagateNumbers>();
  for (const float end : {low, high}) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(std::bit_cast<std::uint32_t>(end) >> shift);
  }
  for (const float point : points) {
    const double level = high > low ? highest_level * (double{point} - low) / (double{high} - low) : 0;
    bytes += static_cast<char>(std::isnan(point) ? missing_level : std::lround(level));
  }
}

}  // namespace

std::string packed_waveform(const Eigen::ArrayXd& signal, std::int64_t stride) {
  const Eigen::ArrayXf points = (stride == 1 ? signal : extremes_of(signal, 2 * stride)).cast<float>();
  std::string bytes;
  for (Eigen::Index first = 0; first < points.size(); first += points_in_block)
    append_block(bytes, points.segment(first, std::min(points_in_block, points.size() - first)));
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  return {Base64(bytes.cbegin()), Base64(bytes.cend())};
}

}  // namespace icasweep
