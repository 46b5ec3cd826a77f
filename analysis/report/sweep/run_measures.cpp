#include "analysis/report/sweep/run_measures.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace icasweep {

std::vector<RunMeasure> run_measures(const SweepSummary& summary) {
  const Sweep& sweep = summary.sweep;
  const std::vector<Column> columns = summary_columns(sweep);
  std::vector<RunMeasure> measures{{"settled_share", MeasureStyle::share, true},
                                   {"diverged_share", MeasureStyle::share, true}};
  // An older file lacks some measures, and agreement needs the last W.
  const auto add_if_known = [&](const RunMeasure& measure) {
    const SideColumn read(columns, measure.column);
    const auto knows = [&](const CellSummary* cell) {
      return cell->trials > 0 && !std::isnan(read(SolverPair::of(*cell).sides[1]));
    };
    if (std::ranges::any_of(summary.chosen, knows)) measures.push_back(measure);
  };
  if (sweep.gives("jump_at")) add_if_known({"median_time_to_recover_samples", MeasureStyle::time, true});
  for (const Measure& measure : summarised_measures(sweep.judge())) {
    if (measure.kind == Measure::Kind::work && !summary.shows_work()) continue;
    const MeasureStyle kind = measure.kind == Measure::Kind::time    ? MeasureStyle::time
                              : measure.kind == Measure::Kind::work  ? MeasureStyle::work
                              : measure.kind == Measure::Kind::error ? MeasureStyle::error
                                                                     : MeasureStyle::merit;
    const bool is_criterion = std::ranges::count(criterion_names, measure.name) > 0;
    add_if_known(
        {fmt::format("median_{}{}", measure.name, kind == MeasureStyle::time ? "_samples" : ""), kind, is_criterion});
  }
  if (sweep.judge() == Judge::held_out) add_if_known({"agreement", MeasureStyle::agreement});
  return measures;
}

}  // namespace icasweep
