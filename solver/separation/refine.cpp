// The guided kick's Newton step takes the outputs to be independent, which real sources never quite are. So it serves
// here as the first guess of L-BFGS, with a line search (Ablin, Cardoso and Gramfort's Picard, 2018).

#include <deque>

#include "solver/kernels/scalar.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {
namespace {

using Eigen::MatrixXd;

constexpr std::size_t remembered_steps = 20;
constexpr int step_halvings = 12;
// Of any entry of a step E, in W <- (I + E) W.
constexpr double longest_step = 1;
// The sign of a nearly Gaussian output could otherwise alternate for ever.
constexpr int most_sign_turns = 10;

// Below this, passes in float32 would steer by their own rounding.
constexpr double roughest_gradient = 2e-5;

double inner(const MatrixXd& left, const MatrixXd& right) { return left.cwiseProduct(right).sum(); }

class Refiner {
 public:
  Refiner(Fit& fit, const Window& window) : fit_(fit), window_(window), sign_turns_(fit.dimension) {
    if (fit.rule.whiteness) fit.unmixer.matrix = dense::polar_factor(fit.unmixer.matrix.rowwise().normalized());
    measure();
  }

  Refinement run(double tolerance, std::int64_t most_steps) && {
    const bool on_all = &window_ == &fit_.all();
    for (std::int64_t steps = 0;; ++steps) {
      if (turn_signs()) measure();
      const bool is_last = steps == most_steps || !fit_.may_iterate();
      // Float64 has the last word.
      if (on_all && rough_ && (is_last || largest_gradient() <= tolerance)) measure_precisely();
      const double gradient = fit_.record(means_, window_);
      fit_.announce("refining", on_all ? std::optional(gradient) : std::nullopt);
      // Part of the samples is not quite white, and no rotation can mend that.
      if ((on_all ? gradient : uphill(means_).cwiseAbs().maxCoeff()) <= tolerance)
        return {Ending::converged, std::move(means_)};
      if (is_last) return {Ending::iteration_limit, std::move(means_)};
      if (on_all && gradient < std::max(roughest_gradient, 20 * tolerance)) fit_.kernels->precision = Precision::full;
      if (!step()) {
        measure_precisely();
        if (!step()) return {Ending::stalled, std::move(means_)};
      }
      ++fit_.effort.newton_steps;
    }
  }

 private:
  struct Memory {
    MatrixXd step;
    MatrixXd gradient_change;
    double product;  // of those two
  };

  double largest_gradient() const { return fit_.gradient(means_).cwiseAbs().maxCoeff(); }
  bool passes_are_rough() const { return fit_.kernels->precision == Precision::mixed; }

  void measure_precisely() {
    fit_.kernels->precision = Precision::full;
    measure();
  }

  // Starts afresh from the current W.
  void measure() {
    rough_ = passes_are_rough();
    means_ = fit_.kernels->means(fit_.rule.score, fit_.unmixer, window_, true);
    curvature_ = means_.curvature;
    moved_ = 0;
    memory_.clear();
  }

  bool turn_signs() {
    bool turned = false;
    for (int i = 0; i < fit_.dimension; ++i) {
      const double sign = means_.better_signs[i];
      if (sign == fit_.unmixer.signs()[i] || sign_turns_[i] == most_sign_turns) continue;
      ++sign_turns_[i];
      turned = true;
      fit_.unmixer.signs()[i] = sign;
      if (fit_.rule.whiteness) continue;
      fit_.unmixer.matrix.row(i) *=
          scalar::natural_scale(Score::extended, sign < 0) / std::sqrt(means_.covariance(i, i));
    }
    return turned;
  }

  // The gradient of J among the steps that the rule allows: under the whiteness constraint, rotations.
  MatrixXd uphill(const Means& means) const {
    if (fit_.rule.whiteness) return (means.correlation.transpose() - means.correlation) / 2;
    return -fit_.gradient(means);
  }

  MatrixXd newton_step_for(const MatrixXd& ascent) const {
    const MatrixXd& h = curvature_;
    const auto own = means_.correlation.diagonal();
    return MatrixXd::NullaryExpr(fit_.dimension, fit_.dimension, [&](Eigen::Index i, Eigen::Index j) {
      if (fit_.rule.whiteness) {
        return 2 * ascent(i, j) / std::max((h(i, j) + h(j, i)) - (own[i] + own[j]), 2 * scalar::least_curvature);
      }
      return i == j ? ascent(i, i) / (h(i, i) + 1) : -scalar::pair_step(ascent(i, j), ascent(j, i), h(i, j), h(j, i));
    });
  }

  // The two loops of L-BFGS.
  MatrixXd direction(MatrixXd ascent) const {
    std::vector<double> weights(memory_.size());
    for (std::size_t k = memory_.size(); k-- > 0;) {
      weights[k] = inner(memory_[k].step, ascent) / memory_[k].product;
      ascent -= weights[k] * memory_[k].gradient_change;
    }
    MatrixXd step = newton_step_for(ascent);
    for (std::size_t k = 0; k < memory_.size(); ++k) {
      step += (weights[k] - inner(memory_[k].gradient_change, step) / memory_[k].product) * memory_[k].step;
    }
    return step;
  }

  // False if no length of the step raises J.
  bool step() {
    const MatrixXd ascent = uphill(means_);
    MatrixXd change = direction(ascent);
    change *= std::min(1.0, longest_step / change.cwiseAbs().maxCoeff());
    for (int halving = 0; halving < step_halvings; ++halving, change /= 2) {
      Unmixer moved = fit_.unmixer;
      // A Cayley transform turns by twice its argument.
      fit_.kernels->kick(fit_.rule.whiteness ? KickKind::rotation : KickKind::relative, moved.matrix, change,
                         fit_.rule.whiteness ? 0.5 : 1);
      // The curvature costs a third of a pass, and changes little over short steps.
      const double distance = moved_ + change.cwiseAbs().maxCoeff();
      const bool with_curvature = distance > 0.1;
      Means means = fit_.kernels->means(fit_.rule.score, moved, window_, with_curvature);
      const MatrixXd new_ascent = uphill(means);
      if (!is_better(means, new_ascent, ascent, change)) continue;
      rough_ = passes_are_rough();
      remember(std::move(change), ascent - new_ascent);
      fit_.unmixer = std::move(moved);
      means_ = std::move(means);
      moved_ = with_curvature ? 0 : distance;
      if (with_curvature) curvature_ = means_.curvature;
      return true;
    }
    return false;
  }

  // At the very end J changes by less than its rounding, and the gradient must judge.
  bool is_better(const Means& means, const MatrixXd& new_ascent, const MatrixXd& ascent, const MatrixXd& change) const {
    const double rise = means.contrast - means_.contrast;
    // The trapezoid rule gives a rise that float32 cannot show.
    if (rough_ && std::abs(rise) < 1e-6 * fit_.dimension) return inner(change, ascent + new_ascent) > 0;
    return std::abs(rise) < 1e-14 * fit_.dimension ? new_ascent.norm() < 0.99 * ascent.norm() : rise > 0;
  }

  void remember(MatrixXd step, MatrixXd gradient_change) {
    const double product = inner(step, gradient_change);
    if (!(product > 0)) return;
    if (memory_.size() == remembered_steps) memory_.pop_front();
    memory_.push_back({std::move(step), std::move(gradient_change), product});
  }

  Fit& fit_;
  const Window& window_;
  Means means_;
  bool rough_ = false;  // whether those are from float32
  MatrixXd curvature_;
  double moved_ = 0;  // since the curvature was measured
  std::deque<Memory> memory_;
  std::vector<int> sign_turns_;
};

}  // namespace

Refinement refine(Fit& fit, const Window& window, double tolerance, std::int64_t most_steps) {
  return Refiner(fit, window).run(tolerance, most_steps);
}

}  // namespace icasweep::separation
