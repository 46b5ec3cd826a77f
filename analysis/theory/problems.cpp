#include "analysis/theory/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "analysis/summary/selection.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

constexpr int degrees_per_point = 5;

}  // namespace

std::vector<DistinctProblem> distinct_problems(const Sweep& sweep, const std::vector<std::string>& conditions) {
  if (sweep.dataset()) {
    throw InputError(
        fmt::format("the sweep has {}, but {}; to study laws like theirs, give mixing and source_kurtosis instead",
                    sweep.dataset()->key(), no_theory_on_data));
  }
  const Selection selection(sweep, conditions);
  RunFlagger flag_run;
  std::vector<DistinctProblem> problems;
  std::string_view reason;
  std::map<std::tuple<RunKey, Score, bool, const ScoreFormula*>, std::size_t> numbers;
  for (std::int64_t cell = 0; cell < sweep.cell_count(); ++cell) {
    for (Place place = cell; place < sweep.place_count(); place += sweep.cell_count()) {
      if (!selection.contains(place)) continue;
      const Run run = sweep.run(place);
      if (!theory_describes(run)) {
        reason = beyond_theory(run);
        continue;
      }
      const auto [number, is_new] = numbers.try_emplace(
          {sweep.problem_key(place), run.options.score, run.options.whiteness, run.options.formula.get()},
          problems.size());
      DistinctProblem& problem = is_new ? problems.emplace_back() : problems[number->second];
      if (is_new) problem.first_place = place;
      const auto [flag, floor] = flag_run(run);
      problem.cells += std::exchange(problem.last_cell, cell) != cell;
      problem.flagged.add(flag, cell);
      if (run.problem.drift != 0) problem.tracking_errors[run.options.batch_size][last_step(run.options)] = floor;
      if (!std::isfinite(floor)) continue;
      problem.lowest_floor = std::min(problem.lowest_floor, floor);
      problem.highest_floor = std::max(problem.highest_floor, floor);
    }
  }
  if (problems.empty()) throw InputError(fmt::format("there is nothing to say of these runs, since {}", reason));
  return problems;
}

std::vector<Setting> problem_settings(const Sweep& sweep, Place place) {
  std::vector<Setting> settings = sweep.settings(place);
  std::erase_if(settings, [](const Setting& setting) {
    return setting.role != Role::problem && setting.name != "nonlinearity" && setting.name != "whiteness";
  });
  return settings;
}

ProblemTheory TheoryFinder::operator()(Place place) {
  ProblemTheory result;
  result.run = sweep_.run(place);
  const theory::Model& model = result.model = theory::model_of(result.run);
  const int d = model.dimension();
  result.plain = find_separation_({model.laws, model.score, false, model.formula});
  result.white = find_separation_({model.laws, model.score, true, model.formula});

  std::vector<double> angles;
  for (int degrees = 0; d == 2 && model.whiteness && model.has_mean_field() && degrees <= 90;
       degrees += degrees_per_point) {
    result.degrees.push_back(degrees);
    angles.push_back(degrees * std::numbers::pi / 180);
  }
  const auto [entry, is_new] = findings_.try_emplace(model);
  Findings& found = entry->second;
  if (is_new) found.equilibria = theory::find_equilibria(model);
  if (is_new && !angles.empty()) found.contrasts = theory::contrast_by_angle(model, angles);
  result.complete = found.equilibria.complete;

  // With A = I in place of a random A, what is worked out as W is W A.
  Problem problem = result.run.problem;
  result.random_mixing = std::holds_alternative<RandomMixing>(problem.mixing);
  if (result.random_mixing) problem.mixing = Eigen::MatrixXd::Identity(d, d);
  const TrialId first_trial{sweep_.seed(), 0};
  const theory::Frame frame(problem, first_trial);
  const Eigen::MatrixXd start = result.random_mixing ? Eigen::MatrixXd::Identity(d, d)
                                                     : initial_unmixing(problem, result.run.options, first_trial);
  for (const double contrast : found.contrasts) result.contrasts.push_back(frame.contrast(contrast));
  for (int kind = 0; const theory::Equilibrium& any_copy : found.equilibria.kinds) {
    const theory::Equilibrium nearest = theory::nearest_copy(model, any_copy, frame.mixing(), start);
    for (const theory::Equilibrium& copy : d == 2 ? theory::all_copies(model, nearest) : std::vector{nearest}) {
      result.equilibria.push_back({copy, kind, frame.unmixing(copy.transfer)});
      result.equilibria.back().contrast = frame.contrast(copy.contrast);
    }
    ++kind;
  }
  // Without a search there is nothing to save, and d² numbers to keep.
  if (d > theory::max_search_dimension) findings_.erase(entry);
  return result;
}

}  // namespace icasweep
