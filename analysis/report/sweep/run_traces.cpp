#include "analysis/report/sweep/run_traces.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>
#include <numbers>
#include <set>
#include <unordered_map>

#include "analysis/report/page.hpp"
#include "solver/theory/equilibria.hpp"

namespace icasweep {
namespace {

constexpr std::int64_t most_checkpoints_drawn = 600;
constexpr std::int64_t most_band_trials = 2'000;
// Of a larger W, the top left corner is drawn.
constexpr int most_rows_drawn = 4;
// Work is counted and not timed, so that a file always gives the same page.
constexpr std::int64_t trace_values_of_a_cell = 20'000'000;
constexpr std::int64_t trace_values_of_all = 120'000'000;
constexpr double theory_milliseconds = 1'000;

// Of many checkpoints, half are taken at even steps and half at even ratios, to serve both kinds of axis.
std::vector<std::int64_t> checkpoints_to_draw(std::int64_t count) {
  std::set<std::int64_t> places;
  for (std::int64_t step = 0; step < std::min(count, most_checkpoints_drawn); ++step) {
    const double along = static_cast<double>(step) / (most_checkpoints_drawn - 1);
    const auto last = static_cast<double>(count - 1);
    places.insert(count <= most_checkpoints_drawn ? step
                  : step % 2 == 0                 ? std::llround(along * last)
                                                  : std::llround(std::pow(last, along)));
  }
  return {places.begin(), places.end()};
}

// The distinct rows of every equilibrium of two sources, as points in the plane.
Json equilibrium_rows(const theory::Model& model, const theory::Equilibria& equilibria, const Eigen::MatrixXd& mixing) {
  std::set<Json> rows;
  for (const theory::Equilibrium& kind : equilibria.kinds) {
    for (const theory::Equilibrium& copy : theory::all_copies(model, kind)) {
      const Eigen::Matrix2d unmixing = Eigen::Matrix2d(copy.transfer) * Eigen::Matrix2d(mixing).inverse();
      for (const int row : {0, 1}) {
        rows.insert(Json::array({drawn(unmixing(row, 0)), drawn(unmixing(row, 1)), copy.separating, copy.stable}));
      }
    }
  }
  return rows;
}

// J(θ) from 0 to 180 degrees, in even steps.
Json contrast_curve(const theory::Model& model) {
  std::vector<double> angles(73);
  for (std::size_t step = 0; step < angles.size(); ++step) angles[step] = std::numbers::pi * step / (angles.size() - 1);
  Json curve;
  for (const double contrast : theory::contrast_by_angle(model, angles)) curve.push_back(drawn(contrast, 6));
  return curve;
}

class TraceCollector {
 public:
  TraceCollector(const ResultsReader& results, std::size_t run_count)
      : results_(results),
        sweep_(results.sweep()),
        recorded_(std::ssize(sweep_.trace_options().checkpoints)),
        places_(checkpoints_to_draw(recorded_)) {
    for (const std::int64_t place : places_) checkpoints_.push_back(sweep_.trace_options().checkpoints[place]);
    const auto fitting = [&](std::int64_t width) {
      return trace_values_of_a_cell / (sweep_.solver_count() * width + 1);
    };
    band_trials_ = std::min({sweep_.trace_options().ici_trials, most_band_trials, fitting(recorded_)});
    path_trials_ = std::min<std::int64_t>(
        {sweep_.trace_options().unmixing_trials, run_count <= 400 ? 5 : 1, fitting(recorded_ * padded_entries())});
  }

  // False if it does not fit, and is left out.
  bool add(std::size_t number, const PairSide& side, std::size_t room) {
    if (side.summary().trials == 0) return true;
    if (values_read_ > trace_values_of_all) return false;
    const Place place = side.summary().place;
    const Run run = sweep_.run(place);
    const std::size_t earlier_theories = theories_.size();
    Json entry = curves(side.summary(), side.cell->criterion);
    entry["threshold"] = run.options.threshold.value_or(default_threshold(run.problem.dimension()));
    // The mean flow knows nothing of kicks, so a kicked challenger would only repeat another solver's.
    const bool has_theory = !run.options.kick || sweep_.solver_of(place) == 0;
    for (std::int64_t trial = 0; trial < std::max<std::int64_t>(path_trials_, 1); ++trial)
      entry["theory"].push_back(has_theory ? theory_of(place, run, trial) : Json());
    bytes_ += json_text(entry).size() + 12;
    if (bytes_ > room) {
      theories_.erase(theories_.begin() + static_cast<std::ptrdiff_t>(earlier_theories), theories_.end());
      return false;
    }
    // Without the search for an earlier key of that name.
    runs_.get_ref<Json::object_t&>().emplace_back(std::to_string(number), std::move(entry));
    return true;
  }

  Json json() && {
    return {{"checkpoints", checkpoints_},
            {"pathTrials", path_trials_},
            {"theories", std::move(theories_)},
            {"runs", std::move(runs_)}};
  }

 private:
  std::int64_t padded_entries() const { return sweep_.max_dimension() * sweep_.max_dimension(); }

  // Many runs share their theory.
  std::size_t number_of_theory(Json json) {
    const auto [entry, is_new] = theory_numbers_.try_emplace(json_text(json), theories_.size());
    if (is_new) theories_.push_back(std::move(json));
    if (is_new) bytes_ += entry->first.size() + 1;
    return entry->second;
  }

  // A cell's trace comes for all its solvers at once, so the last one is kept.
  const std::vector<float>& trace_of(std::string_view name, std::int64_t cell, std::int64_t trials) {
    auto& [held_cell, values] = last_traces_[name];
    if (held_cell == cell) return values;
    held_cell = cell;
    values = results_.read_trace(name, {cell, 1}, trials);
    values_read_ += std::ssize(values);
    return values;
  }

  Json curves(const SolverSummary& solver, Criterion criterion) {
    const auto read = [&](std::string_view name, std::int64_t trials) -> const std::vector<float>& {
      return trace_of(name, sweep_.cell_of(solver.place), trials);
    };
    const std::vector<CurvePoint>& curve = solver.details->curve;
    Json json{{"curve", Json::array()},
              {"quality", Json::array()},
              {"shareIfNone", drawn(share_of(0, solver.trials, solver.z).high)},
              {"inCurve", curve.empty() ? 0 : curve.back().trials},
              {"beforeJump", solver.before_jump},
              {"dimension", solver.dimension},
              {"iterations", solver.iterations},
              {"paths", paths(read("unmixing", path_trials_), solver, solver.dimension)}};
    for (const Measure& measure : measures_of(sweep_.judge())) {
      if (!measure.traced) continue;
      json[std::string(measure.path)] = quantile_band(read(measure.path, band_trials_), sweep_.solver_of(solver.place),
                                                      measure.kind == Measure::Kind::merit ? 6 : 3);
    }
    for (const auto& [value, trials] : curve) {
      const Estimate share = share_of(trials, solver.trials, solver.z);
      json["curve"].push_back(
          {criterion == Criterion::mean_ici ? drawn(value, 4) : compact_number(solver.time_by(criterion, value)),
           drawn(share.value), drawn(share.low), drawn(share.high)});
    }
    for (const double value : solver.details->agreement.quality) json["quality"].push_back(drawn(value));
    return json;
  }

  // The quantiles of a measure at each checkpoint, as the nearest of the recorded trials that are done.
  Json quantile_band(const std::vector<float>& trace, int solver, int digits) const {
    std::array<Json, quantile_levels.size()> band;
    std::vector<float> values;
    std::size_t trials = 0;
    for (const std::int64_t place : places_) {
      values.clear();
      for (std::int64_t trial = 0; trial < band_trials_; ++trial) {
        const float value = trace[(sweep_.solver_count() * trial + solver) * recorded_ + place];
        if (!std::isnan(value)) values.push_back(value);
      }
      if (values.empty()) break;  // past the end of a shorter run
      trials = values.size();
      std::sort(values.begin(), values.end());
      for (std::size_t level = 0; level < band.size(); ++level) {
        band[level].push_back(drawn(values[std::llround(quantile_levels[level] * (values.size() - 1))], digits));
      }
    }
    if (trials == 0) return {};
    return {{"trials", trials}, {"low", band[0]}, {"median", band[1]}, {"high", band[2]}};
  }

  // [row][column][checkpoint]
  template <class Entry>
  Json entry_paths(int dimension, std::int64_t iterations, Entry entry_at) const {
    const auto steps =
        static_cast<std::size_t>(std::ranges::upper_bound(checkpoints_, iterations) - checkpoints_.begin());
    Json rows;
    for (int row = 0; row < std::min(dimension, most_rows_drawn); ++row) {
      for (int column = 0; column < std::min(dimension, most_rows_drawn); ++column) {
        Json& path = rows[row][column] = Json::array();
        for (std::size_t step = 0; step < steps; ++step) path.push_back(drawn(entry_at(step, row, column)));
      }
    }
    return rows;
  }

  Json paths(const std::vector<float>& unmixing, const SolverSummary& run, int dimension) const {
    const int solver = sweep_.solver_of(run.place);
    Json trials = Json::array();
    for (std::int64_t trial = 0; trial < path_trials_; ++trial) {
      const float* start = unmixing.data() + (sweep_.solver_count() * trial + solver) * recorded_ * padded_entries();
      trials.push_back(entry_paths(dimension, run.iterations, [&](std::size_t step, int row, int column) {
        return start[places_[step] * padded_entries() + row * sweep_.max_dimension() + column];
      }));
    }
    return trials;
  }

  // Null where theory does not apply, and once it has had its share of the time.
  Json theory_of(Place place, const Run& run, std::int64_t trial) {
    if (!theory_describes(run) || run.problem.moves() || !theory::model_of(run).has_mean_field()) return {};
    const TrialId id{sweep_.seed(), start_varies(run.problem, run.options) ? trial : 0};
    const auto [known, is_new] = theory_of_trial_.try_emplace({sweep_.run_key(place), id.trial});
    const int dimension = run.problem.dimension();
    if (!is_new || dimension > theory::max_flow_dimension || theory_spent_ > theory_milliseconds) return known->second;
    theory_spent_ += run.options.score == Score::cubic ? 1 : 4 + 0.6 * dimension * dimension;

    Json json = Json::object();
    if (path_trials_ > 0) {
      const std::vector<std::int64_t> reached(checkpoints_.begin(),
                                              std::ranges::upper_bound(checkpoints_, run.options.iterations));
      const std::vector<Eigen::MatrixXd> flow = theory::mean_flow(run, id, reached);
      json["flow"] = entry_paths(dimension, run.options.iterations,
                                 [&](std::size_t step, int row, int column) { return flow[step](row, column); });
    }
    if (dimension == 2) {
      const theory::Model model = theory::model_of(run);
      const auto [facts, is_new_model] = models_.try_emplace(model);
      if (is_new_model) {
        facts->second = {theory::find_equilibria(model), model.whiteness ? contrast_curve(model) : Json()};
        if (model.score != Score::cubic) theory_spent_ += 5;
      }
      json["equilibria"] = equilibrium_rows(model, facts->second.first, scaled_mixing(run.problem, id));
      json["contrast"] = facts->second.second;
    }
    return known->second = number_of_theory(json);
  }

  const ResultsReader& results_;
  const Sweep& sweep_;
  std::int64_t recorded_;                  // checkpoints in the file
  std::vector<std::int64_t> places_;       // those that are drawn
  std::vector<std::int64_t> checkpoints_;  // and their counts of updates

  std::int64_t band_trials_ = 0;
  std::int64_t path_trials_ = 0;

  Json runs_ = Json::object(), theories_ = Json::array();
  std::unordered_map<std::string, std::size_t> theory_numbers_;

  std::map<std::string_view, std::pair<std::optional<std::int64_t>, std::vector<float>>> last_traces_;
  std::map<std::pair<RunKey, std::int64_t>, Json> theory_of_trial_;
  std::map<theory::Model, std::pair<theory::Equilibria, Json>> models_;
  std::size_t bytes_ = 0;
  std::int64_t values_read_ = 0;
  double theory_spent_ = 0;
};

}  // namespace

Json traces_json(const ResultsReader& results, std::span<const PairSide> runs, std::span<const std::size_t> order,
                 std::size_t room) {
  TraceCollector collector(results, runs.size());
  std::vector<bool> added(runs.size());
  for (const std::size_t number : order) {
    if (!added[number] && !collector.add(number, runs[number], room)) break;
    added[number] = true;
  }
  return std::move(collector).json();
}

}  // namespace icasweep
