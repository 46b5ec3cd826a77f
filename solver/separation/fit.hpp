#pragma once

#include "icasweep/separate.hpp"
#include "solver/separation/wide_kernels.hpp"

namespace icasweep::separation {

// Deals out the samples in a random order, which is drawn only as far as it is needed.
class Shuffle {
 public:
  Shuffle(const Eigen::MatrixXd& samples, std::uint64_t seed);

  // Fills the columns with the next samples. Each epoch has an order of its own.
  void deal(Eigen::MatrixXd& batch);
  // The first of this epoch's samples, dealt or not.
  Eigen::MatrixXd first(int count);

 private:
  int at(int place);

  const Eigen::MatrixXd& samples_;
  std::uint64_t seed_;
  std::vector<int> order_;
  std::uint64_t epoch_ = 0;
  int drawn_ = 0;
  int dealt_ = 0;
};

// What the stages of one separation share.
class Fit {
 public:
  Fit(const Eigen::MatrixXd& white_samples, const SeparationOptions& fit_options);

  // At least so many random samples; all, if that is most of them. It ends the life of the window before it.
  const Window& window(std::int64_t size);
  const Window& all() const { return all_; }

  // F - I of the rule.
  Eigen::MatrixXd gradient(const Means& means) const;
  // Notes a measurement, and returns the gradient's largest entry.
  double record(const Means& means, const Window& window);
  void announce(std::string_view stage, std::optional<double> gradient = {}) const;
  bool may_iterate() const { return effort.iterations() < options.solver.iterations; }

  const SeparationOptions& options;
  Rule rule;
  const int dimension;
  const std::unique_ptr<WideKernels> kernels;
  Shuffle shuffle;
  Unmixer unmixer;
  SeparationEffort effort;

 private:
  Window all_;
  Window part_;
  Eigen::MatrixXd part_samples_;
};

// Updates and kicks, as in a sweep, until W is near a maximum of J or they gain no more. If W blows up, they start
// again with a smaller step.
struct SearchEnd {
  int window_size;  // on which W was last judged
  bool near;        // whether a guided kick found it near a separating point
};
SearchEnd search(Fit& fit);

// The same end by FastICA's fixed-point iteration (Hyvärinen, 1999), which reaches it in far fewer passes than guided
// kicks do when the components are many.
SearchEnd iterate_to_fixed_point(Fit& fit);

struct FixedPointRule {
  int most_rounds;
  double tolerance;  // of 1 - cos θ, for the angle by which any output turns in a round
  Eigen::MatrixXd (*decorrelate)(const Eigen::MatrixXd&);
};
// Returns whether they have settled.
bool fixed_point_rounds(Fit& fit, const Window& window, FixedPointRule rule);

// (R Rᵀ)^(-1/2) R. Not finite if R is singular.
Eigen::MatrixXd decorrelated(const Eigen::MatrixXd& rows);

// Newton steps on a window, until the gradient there is within the tolerance, or after `most_steps`.
struct Refinement {
  Ending ending;
  Means means;
};
Refinement refine(Fit& fit, const Window& window, double tolerance, std::int64_t most_steps);

// Whitens these very samples, and goes through those stages. It keeps fewer components than asked for if it must.
SeparatedSignals fit_once(Eigen::MatrixXd samples, const SeparationOptions& options);

}  // namespace icasweep::separation
