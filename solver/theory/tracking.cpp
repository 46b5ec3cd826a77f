#include <Eigen/LU>
#include <boost/math/tools/minima.hpp>

#include "solver/setup/memo.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep::theory {
namespace {

// E K_ij². It is exact for 2 and 3 sources. Above that it is a mean over draws of K; above 64 sources, over those of
// 64, since the spectral norm then grows as √d.
double mean_square_entry(int dimension) {
  constexpr int draws = 400;
  const int d = std::min(dimension, 64);
  static Memo<int, double> known(64);
  const double squared_norm = known.get(d, [&] {
    const int count = d <= 3 ? 1 : draws * 16 / (d * d) + 20;
    double sum = 0;
    for (int trial = 0; trial < count; ++trial) sum += turn_generator(d, {0, trial}).squaredNorm();
    return sum / count;
  });
  return squared_norm / (d - 1.0) / dimension;
}

}  // namespace

// Each update adds ω L Λ K Λ⁻¹ to E, and takes ν × the pair's drift × E away.
Tracking::Tracking(Separation separation, double drift) : separation_(std::move(separation)) {
  for (const OutputPair& pair : separation_.pairs) {
    const double ratio = separation_.outputs[pair.second].scale / separation_.outputs[pair.first].scale;
    const Eigen::Vector2d behind = pair.drift.inverse() * Eigen::Vector2d(1 / ratio, -ratio);
    unit_lag_ += pair.count * behind.cwiseProduct(Eigen::Vector2d(ratio, 1 / ratio)).squaredNorm();
  }
  unit_lag_ *= drift * drift * mean_square_entry(static_cast<int>(separation_.outputs.size()));
}

double Tracking::lag(double step_size, std::int64_t batch_size) const {
  return unit_lag_ * std::pow(static_cast<double>(batch_size) / step_size, 2);
}

double Tracking::error(double step_size, std::int64_t batch_size) const {
  return StationaryNoise(separation_, step_size, batch_size).floor() + lag(step_size, batch_size);
}

double Tracking::trusted_error(double step_size, std::int64_t batch_size) const {
  const bool follows = lag(step_size, batch_size) <= 0.015 * static_cast<double>(separation_.outputs.size());
  return follows ? error(step_size, batch_size) : std::nan("");
}

std::pair<double, double> Tracking::best_step(std::int64_t batch_size) const {
  if (!separation_.stable()) return {std::nan(""), std::nan("")};
  const auto log_error = [&](double log_step) { return std::log(error(std::exp(log_step), batch_size)); };
  const double limit = std::log(separation_.step_limit());
  const double step = std::exp(boost::math::tools::brent_find_minima(log_error, limit - 60, limit - 1e-3, 24).first);
  const double least = trusted_error(step, batch_size);
  return {std::isnan(least) ? least : step, least};
}

}  // namespace icasweep::theory
