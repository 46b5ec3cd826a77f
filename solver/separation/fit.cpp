#include "solver/separation/fit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "icasweep/error.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/setup/trial_start.hpp"

namespace icasweep::separation {
namespace {

// The samples are white already, so that start is the identity too.
Eigen::MatrixXd first_unmixing(const SeparationOptions& options, int d) {
  if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&options.solver.initial)) {
    if (matrix->rows() == d) return *matrix;
    throw InputError(fmt::format("initial is {0} × {0}, but there are {1} components", matrix->rows(), d));
  }
  if (std::holds_alternative<TurnedStart>(options.solver.initial))
    throw InputError("initial is an angle, but a recording has no known separating W to turn; use another start");
  const bool random = std::get<Start>(options.solver.initial) == Start::random;
  return random ? random_orthogonal(d, {options.seed}, Purpose::start, 0) : Eigen::MatrixXd::Identity(d, d);
}

}  // namespace

Shuffle::Shuffle(const Eigen::MatrixXd& samples, std::uint64_t seed)
    : samples_(samples), seed_(seed), order_(samples.cols()) {
  std::iota(order_.begin(), order_.end(), 0);
}

// Fisher and Yates's method.
int Shuffle::at(int place) {
  for (; drawn_ <= place; ++drawn_) {
    scalar::Block block[1] = {{static_cast<std::uint64_t>(drawn_), epoch_}};
    scalar::threefry({seed_, Purpose::sources}, block);
    std::swap(order_[drawn_], order_[drawn_ + block[0].position % (order_.size() - drawn_)]);
  }
  return order_[place];
}

void Shuffle::deal(Eigen::MatrixXd& batch) {
  for (auto sample : batch.colwise()) {
    if (dealt_ == samples_.cols()) {
      ++epoch_;
      drawn_ = dealt_ = 0;
    }
    sample = samples_.col(at(dealt_++));
  }
}

Eigen::MatrixXd Shuffle::first(int count) {
  at(count - 1);
  Eigen::MatrixXd chosen(samples_.rows(), count);
  for (int place = 0; place < count; ++place) {
    // The samples lie far apart, so each would otherwise wait for memory.
    __builtin_prefetch(&samples_(0, order_[std::min(place + 16, count - 1)]));
    chosen.col(place) = samples_.col(order_[place]);
  }
  return chosen;
}

Fit::Fit(const Eigen::MatrixXd& white_samples, const SeparationOptions& fit_options)
    : options(fit_options),
      rule{options.solver.score, options.solver.whiteness},
      dimension(static_cast<int>(white_samples.rows())),
      kernels(make_wide_kernels(dimension, options.threads, algorithm_of(options.solver))),
      shuffle(white_samples, options.seed),
      unmixer{
          first_unmixing(options, dimension), Eigen::MatrixXd::Zero(dimension, sign_rows),
          Eigen::MatrixXd::Zero(dimension, run_needs(algorithm_of(options.solver), rule.score, dimension).state_rows)},
      all_{white_samples.data(), static_cast<int>(white_samples.cols()),
           Eigen::MatrixXd::Identity(dimension, dimension)} {
  unmixer.signs().setOnes();
  kernels->precision = options.solver.precision;
  effort.step_size = options.solver.step_size;
}

const Window& Fit::window(std::int64_t size) {
  if (2 * size > all_.size) return all_;
  if (size != part_.size) {
    part_.size = static_cast<int>(size);
    part_samples_ = shuffle.first(part_.size);
    part_.samples = part_samples_.data();
    part_.covariance = kernels->second_moments(part_.samples, part_.size, Eigen::VectorXd::Zero(dimension),
                                               Eigen::VectorXd::Ones(dimension));
  }
  return part_;
}

Eigen::MatrixXd Fit::gradient(const Means& means) const {
  Eigen::MatrixXd difference = means.correlation;
  if (rule.whiteness) difference += means.covariance - means.correlation.transpose();
  difference.diagonal().array() -= 1;
  return difference;
}

double Fit::record(const Means& means, const Window& window) {
  const double largest = gradient(means).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  effort.history.push_back(
      {static_cast<double>(kernels->samples_seen()) / all_.size, window.size, largest, means.contrast});
  return largest;
}

void Fit::announce(std::string_view stage, std::optional<double> gradient) const {
  if (options.progress) options.progress(stage, gradient);
}

}  // namespace icasweep::separation
