#pragma once

#include <boost/math/special_functions/chebyshev.hpp>
#include <cmath>
#include <numbers>

#include "icasweep/source_law.hpp"

namespace icasweep {

// A law's magnitudes for tail probabilities down to 2^-32, from a tenth of the evaluations that a table would take.
// They are smooth in u = -log2 t except at u = 0, so each doubling of u gets one Chebyshev series.
class InterpolatedLaw {
 public:
  // What it and the law's own rounding may differ by.
  static constexpr double doubt = 2e-14;
  // Flatter laws have a corner that the series cannot follow.
  static constexpr double least_kurtosis = -1.1;

  explicit InterpolatedLaw(double kurtosis) : law_(kurtosis) {
    static const auto cosines = [] {
      std::array<Series, nodes> table{};
      for (int node = 0; node < nodes; ++node) {
        for (int term = 0; term < nodes; ++term)
          table[node][term] = std::cos(std::numbers::pi_v<long double> * term * (node + 0.5L) / nodes);
      }
      return table;
    }();
    for (int span = 0; span < spans; ++span) {
      for (const Series& cosine : cosines) {
        const double value = law_.magnitude(std::exp2(-std::ldexp(1.5 + cosine[1] / 2, span)));
        for (int term = 0; term < nodes; ++term) series_[span][term] += 2 * value / nodes * cosine[term];
      }
    }
  }

  double magnitude(double tail_probability) const {
    const double u = -std::log2(tail_probability);
    if (u < 1 || u >= 1 << spans) return law_.magnitude(tail_probability);
    int span = 0;
    const double fraction = std::frexp(u, &span);
    return boost::math::chebyshev_clenshaw_recurrence(series_[span - 1].data(), nodes, 4 * fraction - 3);
  }

 private:
  static constexpr int spans = 5;
  static constexpr int nodes = 22;
  using Series = std::array<double, nodes>;

  SourceLaw law_;
  std::array<Series, spans> series_{};
};

}  // namespace icasweep
