#pragma once

#include <fmt/ranges.h>

#include "analysis/statistics/ranking.hpp"
#include "experiments/text/wording.hpp"

// Statistics as people read them. What is unknown is "-".
namespace icasweep::phrase {

// "14,450", or "never".
inline std::string count(double number) {
  return std::isnan(number) ? "-" : number == never ? "never" : count_text(std::llround(number));
}

// "12 cells"; or "12 comparisons", where a cell has several.
inline std::string comparisons(const Sweep& sweep, std::int64_t count) {
  return counted(count, sweep.solver_count() > 2 ? "comparison" : "cell");
}

// "47.2%". Only none and all are shown as 0% and 100%.
inline std::string percent(double share) {
  if (std::isnan(share)) return "-";
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share < 1 && share >= 0.9995 ? ">99.9%" : fmt::format("{}%", std::round(1000 * share) / 10);
}

// Three digits, or as many as show on which side of 1 it lies.
inline std::string factor(double ratio) {
  if (ratio >= 999.5) return count(ratio);
  std::string text = "1";
  for (int digits = 3; text == "1" && digits < 12; ++digits) text = fmt::format("{:.{}g}", ratio, digits);
  return text;
}

// "3.45× (3.31 to 3.6)", or "≥ 4.8× (above 4.5)" for a bound.
inline std::string speed_up(const SpeedUp& ratio) {
  if (ratio.kind == SpeedUpKind::undefined) return "-";
  const char* relation = ratio.kind == SpeedUpKind::at_least ? "≥ " : ratio.kind == SpeedUpKind::at_most ? "≤ " : "";
  const std::string text = relation + factor(ratio.value) + "×";
  if (std::isnan(ratio.low)) return std::isnan(ratio.high) ? text : text + " (below " + factor(ratio.high) + ")";
  return text +
         (std::isnan(ratio.high) ? " (above " + factor(ratio.low)
                                 : " (" + factor(ratio.low) + " to " + factor(ratio.high)) +
         ")";
}

// Merits, such as the log-likelihood "-10.4816", differ in their late digits.
inline std::string measure(Measure::Kind kind, double value) {
  if (std::isnan(value) || kind == Measure::Kind::time || kind == Measure::Kind::work) return count(value);
  return fmt::format(fmt::runtime(kind == Measure::Kind::merit && std::abs(value) < 1e4 ? "{:.4f}" : "{:.3g}"), value);
}

// A median by a criterion, and the heading of such medians.
inline std::string cost(Criterion criterion, double value) {
  return measure(criterion == Criterion::mean_ici ? Measure::Kind::error : Measure::Kind::time, value);
}
// With its interval where that has its stated error rate, as a race's winner's has.
inline std::string cost(const Rank& rank, bool with_limits) {
  const Median median = rank.solver->median_by(rank.criterion);
  return cost(rank.criterion, rank.cost()) +
         (with_limits && std::isfinite(rank.cost())
              ? fmt::format(" ({} to {})", cost(rank.criterion, median.low), cost(rank.criterion, median.high))
              : "");
}
inline std::string cost_heading(Criterion criterion) {
  return std::array{"median samples to settle", "median samples to recover",
                    "median mean_ici"}[static_cast<int>(criterion)];
}

inline std::string quality(double value) { return std::isnan(value) ? "-" : fmt::format("{:.2f}", value); }

// "with adam"; or, if the sweep names no solvers, "with kicks" and "without kicks".
inline std::string with_solver(const Sweep& sweep, Place place) {
  if (sweep.names_solvers()) return "with " + sweep.solver_name(place);
  return sweep.solver_of(place) == 0 ? "without kicks" : "with kicks";
}

// "step_size=0.001, kick=rotation".
inline std::string assignments(const std::vector<Setting>& settings) {
  std::string text;
  for (const Setting& setting : settings) text += (text.empty() ? "" : ", ") + setting.name + "=" + setting.value.label;
  return text;
}

// The varied parameters on which a run depends, with its solver's own values.
inline std::string settings(const Sweep& sweep, Place place) {
  const std::vector<Setting> used = sweep.settings(place);
  std::vector<Setting> varied;
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    const auto setting = std::ranges::find(used, parameter.name(), &Setting::name);
    if (setting != used.end() && parameter.coordinate->role) varied.push_back(*setting);
  }
  return assignments(varied);
}

}  // namespace icasweep::phrase
