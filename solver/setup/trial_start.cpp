#include "solver/setup/trial_start.hpp"

#include "icasweep/error.hpp"
#include "icasweep/portable_math.hpp"
#include "solver/setup/dense.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep {
namespace {

bool starts_from(const SolverOptions& options, Start start) {
  const auto* named = std::get_if<Start>(&options.initial);
  return named != nullptr && *named == start;
}

void add_matrix(std::vector<double>& key, const Eigen::MatrixXd& matrix) {
  key.insert(key.end(), matrix.data(), matrix.data() + matrix.size());
}

// All that M depends on, besides the seed and the trial.
std::vector<double> mixing_key(const Problem& problem) {
  std::vector<double> key{static_cast<double>(problem.mixing.index())};
  if (const auto* random = std::get_if<RandomMixing>(&problem.mixing)) {
    key.push_back(random->condition);
  } else if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&problem.mixing)) {
    add_matrix(key, *matrix);
  }
  for (int source = 0; source < problem.dimension(); ++source) key.push_back(problem.variance_of(source));
  return key;
}

// Likewise for a start, among the runs of one family.
std::vector<double> start_key(const Run& run) {
  std::vector<double> key = mixing_key(run.problem);
  const auto& initial = run.options.initial;
  key.push_back(static_cast<double>(initial.index()));
  if (const auto* named = std::get_if<Start>(&initial)) key.push_back(static_cast<double>(*named));
  if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&initial)) add_matrix(key, *matrix);
  if (const auto* turned = std::get_if<TurnedStart>(&initial)) key.push_back(turned->degrees);
  return key;
}

double radians(double degrees) { return degrees * (std::numbers::pi / 180); }

Eigen::MatrixXd starting_transfer(const Problem& problem, const SolverOptions& options, TrialId id,
                                  const Eigen::MatrixXd& mixing) {
  if (starts_from(options, Start::identity)) return mixing;
  if (starts_from(options, Start::whitening)) return dense::polar_factor(mixing);
  if (const auto* turned = std::get_if<TurnedStart>(&options.initial)) {
    return separating_scales(problem, options).asDiagonal() *
           dense::rotation(turn_generator(problem.dimension(), id), radians(turned->degrees));
  }
  return dense::product(initial_unmixing(problem, options, id), mixing);
}

}  // namespace

std::vector<double> disturbance_key(const Problem& problem) {
  if (!problem.is_noisy() && !problem.moves()) return {};
  std::vector<double> key = problem.is_noisy() ? mixing_key(problem) : std::vector<double>();
  for (const ProblemParameter& parameter : problem_parameters) {
    if (!parameter.switched_by.empty()) key.push_back(parameter.in(problem).front());
  }
  return key;
}

NoiseLevels noise_levels(const Problem& problem) {
  const double power = problem.snr_db == never ? 0 : portable::pow(10, -problem.snr_db / 10);
  const double gross = problem.outlier_share > 0 ? problem.outlier_size : 0;
  return {std::sqrt(power), std::sqrt(power + gross * gross)};
}

// Recorded sources have no law, and start with unit variance. Rounding hides how hosts' C libraries differ.
Eigen::VectorXd separating_scales(const Problem& problem, const SolverOptions& options) {
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(problem.dimension());
  if (problem.samples || keeps_outputs_white(options)) return scales;
  thread_local theory::SeparationFinder finder;
  const theory::Model model{problem.laws(), options.score, false, options.formula};
  for (int source = 0; source < scales.size(); ++source)
    scales[source] = static_cast<float>(finder.output(model.laws[source], model).scale);
  return scales;
}

bool start_varies(const Problem& problem, const SolverOptions& options) {
  return std::holds_alternative<RandomMixing>(problem.mixing) || starts_from(options, Start::random) ||
         std::holds_alternative<TurnedStart>(options.initial);
}

Eigen::MatrixXd mixing_matrix(const Problem& problem, TrialId id) {
  if (problem.convolutive() != nullptr) return Eigen::MatrixXd::Identity(problem.dimension(), problem.dimension());
  const auto* random = std::get_if<RandomMixing>(&problem.mixing);
  if (random == nullptr) return std::get<Eigen::MatrixXd>(problem.mixing);
  const int d = random->dimension;
  Eigen::MatrixXd left = random_orthogonal(d, id, Purpose::mixing, 0);
  for (int j = 0; j < d; ++j) left.col(j) *= portable::pow(random->condition, -j / (d - 1.0));
  return dense::product(left, random_orthogonal(d, id, Purpose::mixing, 1).transpose());
}

Eigen::MatrixXd scaled_mixing(const Problem& problem, TrialId id) {
  Eigen::MatrixXd mixing = mixing_matrix(problem, id);
  for (int source = 0; source < mixing.cols(); ++source) mixing.col(source) *= std::sqrt(problem.variance_of(source));
  return mixing;
}

Eigen::MatrixXd initial_unmixing(const Problem& problem, const SolverOptions& options, TrialId id) {
  const int d = problem.dimension();
  if (starts_from(options, Start::identity)) return Eigen::MatrixXd::Identity(d, d);
  if (starts_from(options, Start::random)) return random_orthogonal(d, id, Purpose::start, 0);
  if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&options.initial)) return *matrix;
  const Eigen::MatrixXd mixing = scaled_mixing(problem, id);
  return dense::product(starting_transfer(problem, options, id, mixing), dense::inverse(mixing));
}

TrialStart::TrialStart(const Problem& problem, const SolverOptions& options, TrialId id)
    : mixing_(scaled_mixing(problem, id)),
      transfer_(starting_transfer(problem, options, id, mixing_)),
      size_limit_(divergence_limit(transfer_)) {
  if (!transfer_.allFinite()) throw InputError("the mixing matrix is singular, so it cannot be whitened");
}

const Eigen::MatrixXd& TrialStart::inverse_mixing() {
  if (inverse_mixing_.size() == 0) inverse_mixing_ = dense::inverse(mixing_);
  if (!inverse_mixing_.allFinite()) throw InputError("the mixing matrix is singular; use one that can be inverted");
  return inverse_mixing_;
}

Eigen::MatrixXd TrialStart::from_sensors() {
  return inverse_mixing() * (dense::norm(mixing_) / std::sqrt(static_cast<double>(mixing_.rows())));
}

TrialStarts::TrialStarts(std::span<const Run> runs, std::uint64_t seed) : runs_(runs), seed_(seed) {
  std::map<std::vector<double>, std::size_t> first_with_key;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    first_alike_.push_back(first_with_key.emplace(start_key(runs[run]), run).first->second);
  }
}

const TrialStarts::Turns& TrialStarts::turns(std::int64_t trial) {
  const auto [entry, is_new] = turns_.try_emplace(trial);
  if (!is_new) return entry->second;
  const auto& [problem, options] = runs_.front();
  const Eigen::MatrixXd generator = turn_generator(problem.dimension(), {seed_, trial});
  return entry->second = {dense::rotation(generator, problem.drift * static_cast<double>(options.batch_size)),
                          dense::rotation(generator, problem.jump_at == never ? 0 : radians(problem.jump_angle))};
}

TrialStart& TrialStarts::of(std::size_t run, std::int64_t trial) {
  const std::size_t alike = first_alike_[run];
  const auto& [problem, options] = runs_[alike];
  const TrialId id{seed_, trial};
  if (varies(run)) {
    return by_trial_.try_emplace({alike, trial}, problem, options, id).first->second;
  }
  return constant_.try_emplace(alike, problem, options, id).first->second;
}

}  // namespace icasweep
