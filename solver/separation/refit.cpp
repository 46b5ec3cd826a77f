#include "solver/separation/refit.hpp"

#include "solver/job.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {

std::int64_t next_refit(const SolverOptions& options, int dimension, std::int64_t last) {
  const double growth = run_constants(options).of_algorithm[0];
  // As for the guided kick, the first fit waits for 8 samples of each source.
  const double next =
      last == 0 ? 8.0 * dimension / static_cast<double>(options.batch_size) : growth * static_cast<double>(last);
  return std::max(last + 1, std::min(static_cast<std::int64_t>(std::ceil(next)), options.iterations));
}

double refit(const SolverOptions& options, Eigen::MatrixXd samples, BatchFit& fit) {
  constexpr int most_steps = 200;
  const auto d = static_cast<int>(samples.rows());
  const auto count = static_cast<int>(samples.cols());
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(d);
  for (const auto& sample : samples.colwise()) mean += sample;
  mean /= count;
  const auto kernels = make_wide_kernels(d, 1);
  const Eigen::MatrixXd root =
      dense::cholesky(kernels->second_moments(samples.data(), count, mean, Eigen::VectorXd::Ones(d)));
  const Eigen::MatrixXd whitener = dense::inverse(root);
  if (!whitener.allFinite()) return 0;
  kernels->transform(samples, whitener, mean);

  const bool is_fastica = algorithm_of(options).batch_method == BatchMethod::fastica;
  const bool white = is_fastica || options.whiteness;
  Eigen::MatrixXd start = dense::product(fit.unmixing, root);
  if (white || !fit.fitted) start = dense::polar_factor(start);
  if (!start.allFinite()) start.setIdentity();
  if (!white && !fit.fitted) start *= scalar::facts_of(options.score).natural_scale;
  SeparationOptions stages;
  stages.solver.score = options.score;
  stages.solver.whiteness = white;
  stages.solver.initial = start;
  stages.solver.precision = Precision::full;
  Fit state(samples, stages);
  state.unmixer.signs() = fit.signs;
  const double tolerance = run_constants(options).of_algorithm[1];
  if (is_fastica) {
    // Eigen's decompositions would be faster, but their bits depend on the size of the cache.
    fixed_point_rounds(state, state.all(),
                       {most_steps, tolerance, [](const Eigen::MatrixXd& rows) { return dense::polar_factor(rows); }});
  } else {
    refine(state, state.all(), tolerance, most_steps);
  }
  fit.unmixing = dense::product(state.unmixer.matrix, whitener);
  fit.signs = state.unmixer.signs();
  return static_cast<double>(count + state.kernels->samples_seen());
}

}  // namespace icasweep::separation
