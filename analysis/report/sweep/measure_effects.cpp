#include "analysis/report/sweep/measure_effects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/page.hpp"
#include "analysis/statistics/effects.hpp"

namespace icasweep {
namespace {

constexpr std::size_t most_levels_drawn = 24;
constexpr std::size_t effects_bytes = 1'000'000;
// In about a nanosecond each.
constexpr double most_effects_work = 4e9;

class EffectsCollector {
 public:
  explicit EffectsCollector(const SweepSummary& summary) : sweep_(summary.sweep), columns_(summary_columns(sweep_)) {}

  void add_ratio(const PairList& pairs, bool in_work) {
    const auto key = fmt::format("{} {} {}", in_work ? "work_speed_up" : "speed_up",
                                 sweep_.solver_of(pairs.front().place(0)), sweep_.solver_of(pairs.front().place(1)));
    std::vector<Observation> values;
    CellList comparisons;
    for (const SolverPair& pair : pairs) {
      if (pair.comparison->trials == 0) continue;
      comparisons.push_back(pair.comparison);
      values.emplace_back(pair.place(1),
                          (in_work ? pair.comparison->work_speed_up() : pair.comparison->speed_up).value);
    }
    // Ratios of unlike measures have no common variance.
    if (!in_work && criteria_of(comparisons).size() > 1) return put(key, {{"mixed", true}});
    add(key, std::move(values), true);
  }

  void add_measure(const RunMeasure& measure, const std::string& whose, const std::vector<PairSide>& sides) {
    if (is_full()) return;
    const SideColumn read(columns_, measure.column);
    std::vector<Observation> values;
    for (const PairSide& side : sides) {
      const SolverSummary& solver = side.summary();
      if (solver.trials == 0) continue;
      // As in a speed-up, never stands at the end of the run, and a time of 0 at one update.
      const auto time = [&] {
        return std::max<double>(std::min<double>(read(side), solver.budget), solver.batch_size);
      };
      values.emplace_back(solver.place, measure.kind == MeasureStyle::time ? time() : read(side));
    }
    const bool in_logarithms =
        measure.kind == MeasureStyle::time || measure.kind == MeasureStyle::work || measure.kind == MeasureStyle::error;
    add(measure.column + ' ' + whose, std::move(values), in_logarithms);
  }

  Json json() && { return std::move(lists_); }

 private:
  bool is_full() const { return bytes_ > effects_bytes || work_ > most_effects_work; }

  // A design's totals come from a search for the neighbours of up to a thousand points.
  double work_of(double cells) const {
    double work = 0;
    for (const Axis& axis : sweep_.axes()) {
      const auto members = static_cast<double>(axis.members.size()), points = static_cast<double>(axis.values.size());
      work += 200 * (1 + members) * (cells + points) + 2 * members * members * points * std::min(cells, 1000.0);
    }
    return work;
  }

  void add(const std::string& key, std::vector<Observation> values, bool in_logarithms) {
    if (is_full()) return;
    const std::size_t left_out = std::erase_if(values, [&](const auto& entry) {
      return !std::isfinite(in_logarithms ? std::log(entry.outcome) : entry.outcome);
    });
    work_ += work_of(static_cast<double>(values.size()));
    Json list = Json::array();
    for (Effect& effect : main_effects(sweep_, std::move(values), in_logarithms)) {
      const std::size_t level_count = effect.levels.size();
      effect.levels.resize(std::min(level_count, most_levels_drawn));
      Json means;
      for (std::size_t level = 0; level < effect.levels.size(); ++level) means.push_back(drawn(effect.means[level], 7));
      list.push_back({{"parameter", effect.parameter},
                      {"own", printed(effect.own_share)},
                      {"total", printed(effect.total_share)},
                      {"levelCount", level_count},
                      {"levels", effect.levels},
                      {"means", means}});
    }
    put(key, {{"leftOut", left_out}, {"effects", list}});
  }

  void put(const std::string& key, Json entry) {
    bytes_ += key.size() + json_text(entry).size();
    lists_.get_ref<Json::object_t&>().emplace_back(key, std::move(entry));
  }

  const Sweep& sweep_;
  std::vector<Column> columns_;
  Json lists_ = Json::object();
  std::size_t bytes_ = 0;
  double work_ = 0;
};

// For each solver and cell, its figures in the pair that has the most trials.
std::map<int, std::vector<PairSide>> sides_by_solver(const Sweep& sweep, const PairList& pairs) {
  std::map<int, std::vector<PairSide>> sides;
  for (const SolverPair& pair : pairs) {
    for (const PairSide& side : pair.sides) {
      std::vector<PairSide>& list = sides[sweep.solver_of(side.summary().place)];
      if (list.empty() || list.back().summary().place != side.summary().place) list.push_back(side);
      if (side.summary().trials > list.back().summary().trials) list.back() = side;
    }
  }
  return sides;
}

}  // namespace

Json measure_effects_json(const SweepSummary& summary, std::span<const RunMeasure> measures,
                          std::span<const PairList> pairs) {
  const Sweep& sweep = summary.sweep;
  EffectsCollector collector(summary);
  const auto add_ratios = [&](const PairList& of_baseline) {
    std::map<int, PairList> by_challenger;
    for (const SolverPair& pair : of_baseline) by_challenger[sweep.solver_of(pair.place(1))].push_back(pair);
    for (const auto& [challenger, list] : by_challenger) {
      collector.add_ratio(list, false);
      if (summary.shows_work()) collector.add_ratio(list, true);
    }
  };

  // What is most wanted comes first, in case there is no room for the rest.
  if (sweep.solver_count() > 1) add_ratios(pairs.front());
  const auto sides = sides_by_solver(sweep, pairs.front());
  std::vector<PairSide> all_sides;
  for (const auto& [solver, list] : sides) all_sides.insert(all_sides.end(), list.begin(), list.end());
  for (const RunMeasure& measure : measures) {
    for (const auto& [solver, list] : sides) collector.add_measure(measure, std::to_string(solver), list);
    if (sweep.solver_count() > 2) collector.add_measure(measure, "all", all_sides);
  }
  for (const PairList& of_baseline : pairs.subspan(1)) add_ratios(of_baseline);
  return std::move(collector).json();
}

}  // namespace icasweep
