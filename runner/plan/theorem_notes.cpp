#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "experiments/sweep/formula.hpp"
#include "experiments/text/wording.hpp"
#include "runner/plan/plan.hpp"

namespace icasweep {
namespace {

// Far enough for a formula's constants not to matter, and near enough for its cube not to overflow.
constexpr double horizon = 1e100;

double term_at(Formula& formula, double index) {
  std::ranges::fill(formula.variables(), std::round(index));
  return formula.evaluate();
}

// Takes a function's values at x, 2x and 4x. Its rise from one to the next stays the same for log x, and nearly so for
// log log x, but halves for a limit that is approached as 1/x.
bool grows_without_bound(double first, double second, double third) {
  return third > 1.001 * second && third - second > 0.75 * (second - first);
}

// Compares the terms with 1 / (n log n), whose sum only just diverges.
bool sum_diverges(Formula& terms, int power) {
  const auto scaled = [&](double n) { return std::pow(std::abs(term_at(terms, n)), power) * n * std::log(n); };
  return scaled(horizon) > 0 && scaled(horizon) >= 0.99 * scaled(std::sqrt(horizon));
}

bool tends_to_zero(Formula& terms) {
  // Terms that swing show it only where a double still tells neighbouring indices apart.
  const auto peak_after = [&](double index) {
    double peak = 0;
    for (int later = 0; later < 100; ++later) peak = std::max(peak, std::abs(term_at(terms, index + later)));
    return peak;
  };
  if (peak_after(1e15) > 0.99 * peak_after(1e6)) return false;
  const auto inverse = [&](double power) { return 1 / std::abs(term_at(terms, std::pow(horizon, power))); };
  return std::isinf(inverse(1)) || grows_without_bound(inverse(0.25), inverse(0.5), inverse(1));
}

// An integral over log n, since one gap between kicks may span many decades.
double sum_between(Formula& terms, double from, double to) {
  constexpr int slices = 32;
  const double width = std::log(to / from) / slices;
  double sum = 0;
  for (int slice = 0; slice < slices; ++slice) {
    const double n = from * std::exp((slice + 0.5) * width);
    sum += term_at(terms, n) * n * width;
  }
  return sum;
}

bool steps_between_kicks_grow(Formula& step_decay, Formula& kick_times) {
  const auto time = [&](double kick) { return term_at(kick_times, kick); };
  // The lesser of two sums, in case the kicks come in pairs.
  const auto steps_after = [&](double kick) {
    return std::min(sum_between(step_decay, time(kick), time(kick + 1)),
                    sum_between(step_decay, time(kick + 1), time(kick + 2)));
  };
  constexpr double last_kick = 0x1p32;  // later gaps are lost in the rounding of their times
  const auto in_reach = [&](double kick) { return 4 * kick <= last_kick && time(4 * kick + 2) <= horizon; };
  // Times that pass the horizon within six kicks show no trend, but outrun all usual steps that add up.
  if (!in_reach(1)) return sum_diverges(step_decay, 1);
  double kick = 1;
  while (in_reach(std::ceil(1.2 * kick))) kick = std::ceil(1.2 * kick);
  return grows_without_bound(steps_after(kick), steps_after(2 * kick), steps_after(4 * kick));
}

enum Assumption {
  steps_add_up,
  squares_add_up,
  kicks_fade,
  kicks_thin_out,
  bounded,
  papers_kick,
  papers_rule,
  assumption_count
};
constexpr std::array<std::string_view, assumption_count> violation_texts{
    "the steps have a finite sum",     "the squared steps have no finite sum",
    "the kicks do not shrink to zero", "the sum of the steps between two kicks does not grow without bound",
    "nothing keeps W bounded",         "the kick is not the paper's",
    "the algorithm is not infomax",
};

// The assumptions that a run breaks, each with the settings that are to blame.
using Violations = std::vector<std::pair<Assumption, std::string>>;

// Reads the formulas themselves, since a Schedule's index ends far short of the horizon.
class ScheduleChecker {
 public:
  const Violations& check(const Sweep& sweep, Place place, const SolverOptions& options) {
    const std::array schedules{options.step_decay, options.kick->decay, options.kick->times};
    if (last_found_ != nullptr && schedules == last_schedules_) return *last_found_;
    last_schedules_ = schedules;
    const std::vector<Setting> settings = sweep.settings(place);
    const auto value_of = [&](const char* name) { return std::ranges::find(settings, name, &Setting::name)->value; };
    const Value step_decay = value_of("step_decay"), kick_decay = value_of("kick_decay"),
                kick_times = value_of("kick_times");
    const auto [entry, is_new] = checked_.try_emplace({step_decay.json, kick_decay.json, kick_times.json});
    Violations& found = *(last_found_ = &entry->second);
    if (!is_new) return found;
    const std::string steps = "step_decay " + step_decay.label;
    if (!sum_diverges(formula(step_decay), 1)) found.emplace_back(steps_add_up, steps);
    if (sum_diverges(formula(step_decay), 2)) found.emplace_back(squares_add_up, steps);
    if (!tends_to_zero(formula(kick_decay))) found.emplace_back(kicks_fade, "kick_decay " + kick_decay.label);
    if (!steps_between_kicks_grow(formula(step_decay), formula(kick_times))) {
      found.emplace_back(kicks_thin_out, "kick_times " + kick_times.label + " with " + steps);
    }
    return found;
  }

 private:
  Formula& formula(const Value& value) {
    const std::string text = value.json.substr(1, value.json.size() - 2);  // without its quotes
    return formulas_.try_emplace(text, text, std::vector<std::string>{"n", "k"}).first->second;
  }

  std::array<Schedule, 3> last_schedules_{Schedule::ones(), Schedule::ones(), Schedule::ones()};
  Violations* last_found_ = nullptr;
  std::map<std::string, Formula> formulas_;
  std::map<std::array<std::string, 3>, Violations> checked_;
};

// The cells that break one assumption, and the first few causes.
struct Tally {
  std::int64_t cells = 0;
  std::vector<std::string> causes;

  void add(std::string_view cause) {
    constexpr std::size_t shown = 3;
    ++cells;
    if (causes.size() > shown || std::ranges::find(causes, cause) != causes.end()) return;
    causes.emplace_back(causes.size() == shown ? "and more" : cause);
  }
};

Violations violations_of(const Sweep& sweep, Place place, ScheduleChecker& schedules) {
  const auto [problem, options] = sweep.run(place);
  const AlgorithmFacts& algorithm = algorithm_of(options);
  if (problem.convolutive() != nullptr) return {{papers_rule, "a convolutive mixture"}};
  if (!algorithm.has_step_size) return {{papers_rule, std::string(algorithm.name)}};
  Violations found = schedules.check(sweep, place, options);
  if (options.kick->kind != KickKind::additive) {
    found.emplace_back(papers_kick, fmt::format("kick {}", kick_kind_names[static_cast<int>(options.kick->kind)]));
  }
  if (options.kick->size == 0)
    std::erase_if(found, [](const auto& violation) { return violation.first >= kicks_fade; });
  if (!options.max_norm) found.emplace_back(bounded, "no max_norm");
  if (&algorithm != algorithms().data()) found.emplace_back(papers_rule, algorithm.name);
  return found;
}

std::vector<std::string> notes_on(const Sweep& sweep, int solver) {
  ScheduleChecker schedules;
  std::array<Tally, assumption_count> tallies;
  std::int64_t cells = 0;
  std::int64_t cells_within = 0;
  for (std::int64_t cell = 0; cell < sweep.cell_count(); ++cell) {
    if (sweep.excluded(cell)) continue;
    const Violations found = violations_of(sweep, sweep.place(cell, solver), schedules);
    for (const auto& [assumption, cause] : found) tallies[assumption].add(cause);
    ++cells;
    cells_within += found.empty() ? 1 : 0;
  }

  std::vector<std::string> notes{cells_within == 0 ? "no cell meets its assumptions; nor do the paper's own examples"
                                                   : fmt::format("its assumptions hold in {} of {}",
                                                                 count_text(cells_within), counted(cells, "cell"))};
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    if (tally.cells == 0) continue;
    notes.push_back(fmt::format("in {}, {} ({})", counted(tally.cells, "cell"), violation_texts[index],
                                fmt::join(tally.causes, "; ")));
  }
  return notes;
}

}  // namespace

std::vector<std::string> theorem_notes(const Sweep& sweep) {
  std::vector<std::string> notes;
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    const Place place = sweep.place(0, solver);
    if (!sweep.run(place).options.kick) continue;
    for (const std::string& note : notes_on(sweep, solver))
      notes.push_back(sweep.names_solvers() ? sweep.solver_name(place) + ": " + note : note);
  }
  return notes;
}

}  // namespace icasweep
