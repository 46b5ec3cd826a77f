#pragma once

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>

#include "solver/kernels/scalar.hpp"

namespace icasweep::theory {

// A score in full: f(y) = linear y + sign × what the kernels evaluate.
struct ScoreForm {
  Score score;
  double linear = 0;
  double sign = 1;
  const ScoreFormula* formula = nullptr;  // in place of all that

  double value(double y) const {
    return formula != nullptr ? (*formula)(y) : linear * y + sign * scalar::evaluate(score, y).value;
  }
  double slope(double y) const {
    if (formula == nullptr) return linear + sign * scalar::evaluate(score, y).slope;
    const double nudge = 1e-5 * std::max(1.0, std::abs(y));
    return (value(y + nudge) - value(y - nudge)) / (2 * nudge);
  }

  // -log q, taken as 0 at y = 0.
  double energy(double y) const {
    if (formula != nullptr) return boost::math::quadrature::gauss<double, 30>::integrate(std::cref(*formula), 0.0, y);
    const scalar::ScorePoint point = scalar::evaluate(score, y);
    return linear * y * y / 2 + sign * (point.cost + scalar::facts_of(score).log_weight * std::log1p(point.log_term));
  }
};

// `sign` is that of the extended score.
inline ScoreForm score_form(Score score, double sign) {
  return score == Score::extended ? ScoreForm{score, 1, sign} : ScoreForm{score};
}

}  // namespace icasweep::theory
