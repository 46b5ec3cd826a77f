#include "solver/separation/stream.hpp"

#include "icasweep/error.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {
namespace {

// Until the first fit has all its samples, it is made again whenever they have doubled.
void fit_first_samples(Stream& stream, SeparationOptions options) {
  // A stream may open with silence, or with gaps.
  Eigen::Index idle = 0;
  const auto is_blank = [&](Eigen::Index i) { return !stream.waiting.col(i).array().isFinite().any(); };
  const auto is_idle = [&](Eigen::Index i) {
    return is_blank(i) || is_blank(i + 1) || stream.waiting.col(i) == stream.waiting.col(i + 1);
  };
  while (idle + 1 < stream.waiting.cols() && is_idle(idle)) ++idle;
  stream.waiting = stream.waiting.rightCols(stream.waiting.cols() - idle).eval();

  const Eigen::Index channels = stream.waiting.rows(), wanted = std::max<Eigen::Index>(2000, 200 * channels);
  const Eigen::Index count = std::min(wanted, stream.waiting.cols());
  if (count <= channels || count < std::min(wanted, 2 * stream.seen)) return;
  options.model = Model::instantaneous;
  options.high_pass = 0;  // the updates have no filter
  Stream fitted(separate(stream.waiting.leftCols(count), options));
  fitted.is_online = count == wanted;
  fitted.waiting = stream.waiting.rightCols(stream.waiting.cols() - (fitted.is_online ? count : 0));
  stream = std::move(fitted);
}

// A channel that the first fit has left out may be missing.
void drop_missing(Stream& stream) {
  for (Eigen::Index channel = 0; channel < stream.waiting.rows(); ++channel) {
    if (stream.forward.col(channel).isZero(0)) stream.waiting.row(channel).setConstant(stream.centre[channel]);
  }
  Eigen::Index count = 0;
  for (const auto& sample : stream.waiting.colwise()) {
    if (sample.allFinite()) stream.waiting.col(count++) = sample;
  }
  stream.waiting.conservativeResize(Eigen::NoChange, count);
}

// Adds a batch to the sums, and centres it. A far sample is drawn in, or one glitch would undo thousands of updates.
void take_in(Stream& stream, Eigen::MatrixXd& batch, WideKernels& kernels) {
  const auto d = static_cast<double>(batch.rows()), seen = static_cast<double>(stream.seen);
  const double farthest = (std::sqrt(d) + 5) * std::sqrt(stream.squares.trace() / seen / d);
  for (auto sample : batch.colwise()) {
    if (const double length = sample.norm(); length > farthest) sample *= farthest / length;
    stream.sums += sample;
  }
  stream.seen += batch.cols();
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(batch.rows());
  const auto count = static_cast<int>(batch.cols());
  stream.squares += count * kernels.second_moments(batch.data(), count, zeros, zeros.array() + 1);
  batch.colwise() -= Eigen::VectorXd(stream.sums / static_cast<double>(stream.seen));
}

void update_by_batches(Stream& stream, const SeparationOptions& options) {
  const SolverOptions& solver = options.solver;
  const auto d = static_cast<int>(stream.forward.rows());
  const Eigen::Index size = solver.batch_size, count = stream.waiting.cols() / size * size;
  if (count == 0) return;
  Eigen::MatrixXd samples = stream.waiting.leftCols(count);
  stream.waiting = stream.waiting.rightCols(stream.waiting.cols() - count).eval();
  const auto kernels = make_wide_kernels(d, options.threads, algorithm_of(solver));
  kernels->transform(samples, stream.forward, stream.centre);

  const int state_rows = run_needs(algorithm_of(solver), solver.score, d).state_rows;
  stream.start.algorithm_state.setZero(d, state_rows);
  if (stream.updates == 0) stream.unmixer = stream.start;
  if (stream.unmixer.algorithm_state.cols() != state_rows)
    throw InputError("the algorithm has changed in the middle of a stream; begin a new one");
  Iteration iteration(solver, stream.start.matrix);
  const double rate = iteration.constants.rate;
  Eigen::MatrixXd batch;
  for (Eigen::Index first = 0; first < count; first += size) {
    if (options.progress) options.progress("updating", {});
    batch = samples.middleCols(first, size);
    take_in(stream, batch, *kernels);
    iteration.advance_to(++stream.updates, std::ldexp(rate, -2 * stream.restarts));
    if (kernels->iterate(iteration, stream.unmixer, batch)) continue;
    ++stream.restarts;
    stream.updates = 0;
    stream.unmixer = stream.start;
  }
}

}  // namespace

Stream::Stream(const SeparatedSignals& first_fit)
    : waiting(first_fit.mixing.rows(), 0),
      is_online(true),
      centre(first_fit.whitening.mean),
      forward(first_fit.unmixing),
      backward(first_fit.mixing),
      start{first_fit.scale.asDiagonal(), Eigen::MatrixXd::Zero(forward.rows(), sign_rows), {}},
      seen(first_fit.fitted_samples),
      sums(Eigen::VectorXd::Zero(forward.rows())),
      squares(static_cast<double>(seen) * Eigen::MatrixXd::Identity(forward.rows(), forward.rows())) {
  start.signs() = first_fit.sign;
  unmixer = start;
}

void Stream::add(const Eigen::MatrixXd& samples, const SeparationOptions& options) {
  if (!algorithm_of(options.solver).is_online())
    throw InputError(options.solver.algorithm + " needs all the samples at once; choose an online algorithm");
  SolverOptions online = options.solver;
  online.kick.reset();
  if (const std::string fault = why_senseless({RandomMixing()}, online); !fault.empty()) throw InputError(fault);
  if (waiting.rows() > 0 && samples.rows() != waiting.rows()) throw InputError("the number of channels has changed");
  waiting.conservativeResize(samples.rows(), waiting.cols() + samples.cols());
  waiting.rightCols(samples.cols()) = samples;
  if (!is_online) fit_first_samples(*this, options);
  if (is_online && !waiting.allFinite()) drop_missing(*this);
  if (is_online) update_by_batches(*this, options);
}

std::pair<Eigen::MatrixXd, Eigen::MatrixXd> Stream::matrices() const {
  const Eigen::VectorXd means = sums / static_cast<double>(seen);
  const Eigen::MatrixXd covariance = squares / static_cast<double>(seen) - means * means.transpose();
  const Eigen::VectorXd variances =
      dense::product(unmixer.matrix, covariance).cwiseProduct(unmixer.matrix).rowwise().sum();
  const Eigen::MatrixXd scaled = variances.cwiseSqrt().cwiseInverse().asDiagonal() * unmixer.matrix;
  return {dense::product(scaled, forward), dense::product(backward, dense::inverse(scaled))};
}

}  // namespace icasweep::separation
