#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>

#include "icasweep/options.hpp"
#include "solver/kernels/prelude.hpp"

// The solver's kernels for one run on stored samples, with the best instruction set at hand. Samples are columns.
namespace icasweep::separation {

// Some samples, which belong to someone else, and their mean of x xᵀ.
struct Window {
  const double* samples = nullptr;
  int size = 0;
  Eigen::MatrixXd covariance;
};

// W, and the extended score's SignEstimate: a row for each output, with the sign last. The algorithm's matrices
// stand side by side.
struct Unmixer {
  Eigen::MatrixXd matrix;
  Eigen::MatrixXd sign_state;
  Eigen::MatrixXd algorithm_state;

  auto signs() { return sign_state.col(sign_rows - 1); }
  auto signs() const { return sign_state.col(sign_rows - 1); }
};

// Means over a window, for y = W x.
struct Means {
  double contrast = 0;
  Eigen::MatrixXd covariance;    // y_i y_j
  Eigen::MatrixXd correlation;   // f(y_i) y_j
  Eigen::MatrixXd curvature;     // f'(y_i) y_j², if asked for
  Eigen::VectorXd slope;         // f'(y_i)
  Eigen::VectorXd better_signs;  // those that this window calls for
};

struct Iteration {
  // `start` is the W from which the updates begin.
  Iteration(const SolverOptions& solver, const Eigen::MatrixXd& start);
  // Becomes update number n, whose rate ν / L is this one with its decay.
  void advance_to(std::int64_t n, double undecayed_rate);

  UpdateForm form;
  RunConstants constants;
  Schedule step_decay;
  std::int64_t number = 0;
  double size_limit;
  std::function<void()> kick;  // if one is due; it changes the Unmixer
};

class WideKernels {
 public:
  virtual ~WideKernels() = default;

  // The mean of z zᵀ, for z = (x - centre) × scale, entry by entry.
  virtual Eigen::MatrixXd second_moments(const double* samples, int count, const Eigen::VectorXd& centre,
                                         const Eigen::VectorXd& scale) = 0;
  // samples <- matrix × (samples - centre). The matrix has a row for each dimension, and at least as many columns.
  virtual void transform(Eigen::MatrixXd& samples, const Eigen::MatrixXd& matrix, const Eigen::VectorXd& centre) = 0;

  // With the unmixer's own signs.
  virtual Means means(Score score, const Unmixer& unmixer, const Window& window, bool with_curvature) = 0;
  // As in a sweep: update, kick and bound. False if W has diverged.
  virtual bool iterate(const Iteration& iteration, Unmixer& unmixer, const Eigen::MatrixXd& batch) = 0;
  virtual void kick(KickKind kind, Eigen::MatrixXd& unmixing, const Eigen::MatrixXd& noise, double size) = 0;
  // Returns whether W was already near a separating point.
  virtual bool guided_kick(Rule rule, Unmixer& unmixer, const Window& window) = 0;

  // Of the passes over a window. In mixed precision, their means are right to about 1e-6.
  Precision precision = Precision::full;

  // How many samples have been measured or used in updates.
  std::int64_t samples_seen() const { return samples_seen_; }

 protected:
  std::int64_t samples_seen_ = 0;
};

std::unique_ptr<WideKernels> make_wide_kernels(int dimension, int threads,
                                               const AlgorithmFacts& algorithm = algorithms().front());

}  // namespace icasweep::separation
