#include <Eigen/LU>
#include <algorithm>
#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_dense_output_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_dopri5.hpp>
#include <cmath>
#include <limits>

#include "solver/theory/equilibria.hpp"
#include "solver/theory/mean_field.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep::theory {
namespace {

// Σ ν_n up to each checkpoint. Late in a long run, one term stands for a block a thousandth as long as the run so far.
std::vector<double> flow_times(const SolverOptions& options, std::span<const std::int64_t> checkpoints) {
  std::vector<double> times;
  double sum = 0;
  std::int64_t done = 0;
  for (const std::int64_t checkpoint : checkpoints) {
    while (done < checkpoint) {
      const std::int64_t block = std::clamp<std::int64_t>(done / 1000, 1, checkpoint - done);
      sum += static_cast<double>(block) * options.step_decay(done + (block + 1) / 2);
      done += block;
    }
    times.push_back(options.step_size * sum);
  }
  return times;
}

// The right-hand side, in terms of P.
class Velocity {
 public:
  // W may close in on max_norm at this rate at most: a soft wall, which keeps the flow continuous.
  static constexpr double wall_rate = 20;

  Velocity(const Run& run, Frame frame)
      : field_(model_of(run)), frame_(std::move(frame)), max_norm_(run.options.max_norm) {}

  void operator()(const std::vector<double>& state, std::vector<double>& change, double /*time*/) const {
    const Eigen::Index d = frame_.mixing().rows();
    const Eigen::MatrixXd transfer = Eigen::MatrixXd::Map(state.data(), d, d);
    auto velocity = Eigen::MatrixXd::Map(change.data(), d, d);
    if (!transfer.allFinite()) {
      velocity = transfer;
      return;
    }
    velocity = field_.gradient(transfer).lazyProduct(transfer);
    if (!max_norm_) return;
    const Eigen::MatrixXd unmixing = frame_.unmixing(transfer);
    const double growth = unmixing.cwiseProduct(frame_.unmixing(velocity)).sum() / unmixing.squaredNorm();
    velocity -= std::max(0.0, growth - wall_rate * std::log(*max_norm_ / unmixing.norm())) * transfer;
  }

 private:
  MeanField field_;
  Frame frame_;
  std::optional<double> max_norm_;
};

}  // namespace

std::vector<Eigen::MatrixXd> mean_flow(const Run& run, TrialId id, std::span<const std::int64_t> checkpoints) {
  namespace odeint = boost::numeric::odeint;
  const int d = run.problem.dimension();
  if (d > max_flow_dimension || !model_of(run).has_mean_field()) return {};
  const Frame frame(run.problem, id);
  const Eigen::MatrixXd initial = initial_unmixing(run.problem, run.options, id);
  const std::optional<double> bound = run.options.max_norm;
  const Eigen::MatrixXd start =
      initial.lazyProduct(frame.mixing()) * std::min(1.0, bound.value_or(HUGE_VAL) / initial.norm());
  const Velocity velocity(run, frame);

  // Steps well inside the method's region of stability let the path come to rest, and so end a long run early.
  const double longest_step =
      std::min(bound ? 2 / Velocity::wall_rate : 0.4, SeparationFinder(Accuracy::quick)(model_of(run)).step_limit());
  auto stepper = odeint::make_dense_output(1e-7 * std::min(1.0, start.norm()), 1e-7, longest_step,
                                           odeint::runge_kutta_dopri5<std::vector<double>>());
  std::vector<double> state(start.data(), start.data() + start.size());
  stepper.initialize(state, 0.0, 1e-3 / std::pow(1 + start.squaredNorm(), 2));
  const auto as_matrix = [d](const std::vector<double>& values) { return Eigen::MatrixXd::Map(values.data(), d, d); };

  std::vector<Eigen::MatrixXd> path;
  int steps_left = 5000;
  bool resting = false;
  for (const double time : flow_times(run.options, checkpoints)) {
    for (; stepper.current_time() < time && !resting && steps_left > 0; --steps_left) {
      const auto [before, after] = stepper.do_step(std::cref(velocity));
      // Relative to P, since a nearly singular P moves slowly at first.
      const Eigen::MatrixXd now = as_matrix(stepper.current_state());
      const Eigen::MatrixXd change = now - as_matrix(stepper.previous_state());
      resting = after - before > longest_step / 2 && change.lazyProduct(now.inverse()).norm() < 1e-10 * longest_step;
    }
    if (time == 0) {
      path.push_back(initial);
      continue;
    }
    stepper.calc_state(std::min(time, stepper.current_time()), state);
    path.push_back(frame.unmixing(as_matrix(state)));
    if (stepper.current_time() < time && !resting) path.back().fill(std::numeric_limits<double>::quiet_NaN());
  }
  return path;
}

}  // namespace icasweep::theory
