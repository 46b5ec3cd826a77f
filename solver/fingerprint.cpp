#include "icasweep/fingerprint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <set>

#include "icasweep/portable_math.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

// One kurtosis for each way of making a law.
constexpr std::array typical_kurtoses{-2.0, -1.5, -1.2, 0.0, 1000.0};

// A law with quantiles of its own has the number after those.
int law_number(const Law& law) {
  const double kurtosis = law.kurtosis;
  if (law.quantiles) return typical_kurtoses.size();
  return kurtosis == -2 ? 0 : kurtosis < -1.2 ? 1 : kurtosis == -1.2 ? 2 : kurtosis <= 30 ? 3 : 4;
}

std::shared_ptr<const SampleSet> probe_samples(int dimension, Judge judge) {
  constexpr int count = 160;
  const Eigen::MatrixXf values = source_batch({RandomMixing{dimension}}, {}, 1, count).cast<float>();
  return std::make_shared<const SampleSet>(
      SampleSet{dimension, count, judge == Judge::held_out ? 96 : 0, {values.data(), values.data() + values.size()}});
}

// Each start, a decaying step, the bound on W, each kind of threshold, and a divergence.
std::vector<Run> varied_runs(const Run& typical) {
  static const Schedule decay([](std::int64_t n) {
    const auto x = static_cast<double>(n);
    return portable::exp(-x / 50) * portable::cos_pi(x / 100) * portable::pow(x, -0.3);
  });
  const int d = typical.problem.dimension();
  std::vector<Run> runs(5, typical);
  runs[0].options.step_decay = decay;
  runs[0].options.initial = Start::random;
  runs[2].options.step_size = 50;
  if (typical.problem.convolutive() != nullptr) return {runs[0], runs[2]};
  runs[1].options.max_norm = 1;
  runs[1].options.initial = Start::whitening;
  runs[1].options.threshold = d / 2.0;
  // These begin beside the default threshold: for the whole, or for one output.
  for (const int run : {3, 4}) {
    Eigen::MatrixXd start = Eigen::MatrixXd::Identity(d, d);
    start(0, 1) = std::sqrt((run == 3 ? 0.99 : 1.01) * std::min(default_threshold(d), default_row_threshold));
    runs[run].problem.mixing = Eigen::MatrixXd(Eigen::MatrixXd::Identity(d, d));
    runs[run].options.initial = start;
  }
  return runs;
}

// The guided kick decides otherwise once its window is full, and again once the updates have seen far more than that.
// Those decisions are the same in every dimension.
std::vector<Run> late_guided_runs(const Run& typical) {
  static const std::array times{Schedule([](std::int64_t k) { return 8.0 * k; }),
                                Schedule([](std::int64_t k) { return 17.0 * k; }),
                                Schedule([](std::int64_t k) { return k < 3 ? 4.0 * k - 1 : 17.0 * (k - 2); })};
  std::vector<Run> runs;
  for (const Schedule& schedule : times) {
    for (const double step_size : {1e-6, 0.2}) {
      Run& run = runs.emplace_back(Run{{Eigen::MatrixXd{{1, 0.05}, {0, 1}}}, typical.options});
      run.problem.source_kurtosis = {typical.options.score == Score::cubic ? -1.2 : 3};
      if (step_size < 0.1) run.problem.mixing = RandomMixing{2, 3};
      run.options.step_size = step_size;
      run.options.batch_size = 1024;
      run.options.iterations = 17;
      run.options.kick->times = schedule;
    }
  }
  return runs;
}

}  // namespace

CodePath::CodePath(const Run& run, bool exact) : judge_(run.problem.judge()) {
  static const Problem defaults;
  Family family = family_of(run);
  const int d = family.dimension();
  algorithm_ = family.algorithm;
  plug_in_ = family.plug_in;
  formula_ = family.formula;
  score_ = family.score;
  whiteness_ = family.whiteness;
  precision_ = family.precision;
  dimension_ = exact || d <= 4 ? d : d <= 8 ? 7 : 9;
  // More than a slice of samples, unless only a short batch takes this way.
  const bool by_moments = family.uses_moments();
  const bool low_rank = scalar::has_low_rank(d, std::exchange(family.batch_size, 35));
  batch_size_ = low_rank ? 4 : family.uses_moments() == by_moments ? 35 : 2;
  for (const Law& law : family.laws) laws_ |= 1U << law_number(law);
  for (std::size_t index = 0; index < problem_parameters.size(); ++index) {
    const ProblemParameter& parameter = problem_parameters[index];
    const auto differs = [&](double value) { return value != parameter.in(defaults).front(); };
    if (std::ranges::any_of(parameter.in(run.problem), differs)) parameters_ |= 1U << index;
  }
  convolutive_ = family.convolutive.has_value();
  recorded_ = family.samples != nullptr;
  order_ = family.sample_order;
  turned_start_ = std::holds_alternative<TurnedStart>(run.options.initial);
  if (const auto& kick = run.options.kick) {
    kicked_ = true;
    kick_ = kick->kind;
    if (kick_ != KickKind::guided) noise_ = kick->noise;
  }
}

Run CodePath::typical_run() const {
  Run run{{RandomMixing{dimension_, 3}}, {}};
  auto& [problem, options] = run;
  for (std::size_t index = 0; index < problem_parameters.size(); ++index) {
    if ((parameters_ >> index & 1) != 0) problem_parameters[index].set(problem, {problem_parameters[index].example});
  }
  problem.source_kurtosis.clear();
  for (std::size_t law = 0; law < typical_kurtoses.size(); ++law) {
    if ((laws_ >> law & 1) != 0) problem.source_kurtosis.push_back(typical_kurtoses[law]);
  }
  if (laws_ >> typical_kurtoses.size() != 0) {
    static const Law skewed = Law::of(QuantileLaw::mixture({{3, 1}}, {{0, 4}}, {{1, 0.5}}));
    for (const double kurtosis : problem.source_kurtosis) problem.source_law.push_back({kurtosis});
    problem.source_law.resize(dimension_, skewed);
  }
  if (problem.source_kurtosis.empty()) problem.source_kurtosis = Problem().source_kurtosis;
  problem.source_kurtosis.resize(dimension_, problem.source_kurtosis.front());
  if (convolutive_) problem = {ConvolutiveMixing{std::min(dimension_, limits::convolutive_dimension), 3, 19}};
  problem.sample_order = order_;
  if (turned_start_) options.initial = TurnedStart{30};
  if (recorded_) problem.samples = probe_samples(dimension_, judge_);
  if (judge_ == Judge::held_out) problem.mixing = Eigen::MatrixXd(Eigen::MatrixXd::Identity(dimension_, dimension_));
  options.algorithm = algorithms()[algorithm_].name;
  options.plug_in = plug_in_;
  options.formula = formula_;
  options.step_size = 0.02;
  options.batch_size = batch_size_;
  options.iterations = 40;
  options.score = score_;
  options.whiteness = whiteness_;
  options.precision = precision_;
  if (kicked_) options.kick = {kick_, noise_, 0.2};
  return run;
}

std::vector<std::vector<Run>> CodePath::probes() const {
  const Run typical = typical_run();
  std::vector<std::vector<Run>> tiles;
  for (const Run& run : varied_runs(typical)) {
    if (tiles.empty() || family_of(run) != family_of(tiles.back().back())) tiles.emplace_back();
    tiles.back().push_back(run);
  }
  if (kick_ == KickKind::guided) tiles.push_back(late_guided_runs(typical));
  return tiles;
}

std::string CodePath::name() const {
  const Problem problem = typical_run().problem;
  std::string text = fmt::format(
      "{} {} {} d={} L={}", plug_in_ ? "plug-in " + plug_in_->digest() : std::string(algorithms()[algorithm_].name),
      formula_ ? formula_->text() : score_names.at(static_cast<int>(score_)), whiteness_ ? "white" : "plain",
      dimension_, batch_size_);
  for (const ProblemParameter& parameter : problem_parameters) {
    const std::set values(parameter.in(problem).begin(), parameter.in(problem).end());
    if (values != std::set{parameter.in(Problem()).front()})
      text += fmt::format(" {}={}", parameter.name, fmt::join(values, ","));
  }
  if (!problem.source_law.empty()) text += " source_law";
  if (convolutive_) text += " convolutive";
  if (order_ == SampleOrder::time) text += " in time";
  if (turned_start_) text += " turned";
  if (recorded_) text += judge_ == Judge::held_out ? " observed" : " recorded";
  if (kicked_) text += fmt::format(" {}", kick_kind_names.at(static_cast<int>(kick_)));
  if (kicked_ && kick_ != KickKind::guided) text += fmt::format(" {}", kick_noise_names.at(static_cast<int>(noise_)));
  return precision_ == Precision::mixed ? text + " mixed" : text;
}

std::string CodePath::fingerprint() const {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> digest;
  const auto add = [&](double number) {
    const double plain = std::isnan(number) ? never : number;  // NaN has many spellings
    digest.process_bytes(&plain, sizeof plain);
  };
  if (plug_in_) digest.process_bytes(plug_in_->source().data(), plug_in_->source().size());
  for (const std::vector<Run>& runs : probes()) {
    const TileResults results = solve_tile(runs, 1, {0, 1}, probe_traces).value();
    for (const Measure& measure : measures_of(runs.front().problem.judge())) {
      for (const TrialSummary& summary : results.summaries) add(summary.*measure.field);
    }
    for (const auto& [name, values] : results.traces) std::ranges::for_each(values, add);
  }
  for (int d = 2; kick_ == KickKind::guided && d <= limits::dimension; d *= 2) {
    scalar::GuidedPace pace;
    for (std::int64_t seen = 1; seen < 1 << 20; seen += 1 + seen / 8) {
      const auto [samples, full, stale] = pace.next(seen, d);
      add(4.0 * samples + (full ? 2 : 0) + (stale ? 1 : 0));
    }
  }
  return fmt::format("{:016x}", digest.checksum());
}

}  // namespace icasweep
