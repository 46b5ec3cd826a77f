#include <fmt/format.h>

#include <algorithm>

#include "experiments/sweep/dataset.hpp"
#include "experiments/sweep/grid.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/algorithms.hpp"

namespace icasweep {
namespace {

// A parameter is part of the sweep only if some run's algorithm has it. A step that is merely fixed may stay, so that
// algorithms can be tried in turn.
void check_use(std::size_t index, const Outline& outline, Grid& grid, Faults& faults) {
  const Parameter& parameter = outline.table[index];
  const auto has_it = [&](const Choice& choice) { return parameter.used_by(algorithm_in(choice)); };
  const auto refuse = [&](const Node& node, const Choice& algorithm) {
    const auto owner = std::ranges::find_if(algorithms(), parameter.used_by);
    faults.add(parameter.is_constant && owner != algorithms().end()
                   ? fmt::format(R"({} is given, but only "algorithm": "{}" has it)", node.path, owner->name)
                   : fmt::format("{} is given, but {} has no {}; leave it out", node.path, algorithm_in(algorithm).name,
                                 parameter.name));
  };
  Variation& variation = grid.variations[index];
  const Variation& algorithm = grid.variation("algorithm");
  if (algorithm.choices.empty()) return;
  variation.hidden = true;
  for (std::size_t solver = 0; solver < outline.solvers.size(); ++solver) {
    const bool used = std::ranges::any_of(algorithm.of_solver(solver), has_it);
    if (used) variation.hidden = false;
    if (!used && outline.solvers[solver].own.contains(index))
      refuse(outline.solvers[solver].own.at(index), algorithm.of_solver(solver).front());
  }
  if (!variation.hidden || !outline.placements[index] || variation.choices.empty()) return;
  const bool harmless = parameter.name == "step_size" || parameter.name == "precision" ||
                        variation.choices.front().value.json == parameter.default_json;
  if (variation.axis || parameter.is_constant || !harmless)
    refuse(outline.placements[index]->node, algorithm.of_solver(0).front());
}

// A parameter that could have no effect is refused, unless it has its default.
void check_switches(const Outline& outline, const Grid& grid, const ParseContext& context) {
  const auto changed = [&](const std::string& name) {
    const Variation& variation = grid.variation(name);
    const std::string& usual = grid.table[*parameter_index(name, grid.table)].default_json;
    return variation.given && !variation.choices.empty() &&
           (variation.axis || variation.choices[0].value.json != usual);
  };
  const auto refuse = [&](const std::string& name, const std::string& reason) {
    const Node& node = outline.placements[*parameter_index(name, grid.table)]->node;
    context.faults.add(fmt::format("{} is given, but {}", node.path, reason));
  };
  for (const Parameter& parameter : grid.table) {
    if (!parameter.switched_by.empty() && !outline.places(parameter.switched_by) && changed(parameter.name))
      refuse(parameter.name, fmt::format("it does nothing without {}; add that", parameter.switched_by));
  }
  if (context.dataset == nullptr && changed("sample_order"))
    refuse("sample_order", "drawn samples have no order; give sources or observations, or remove it");
  if (changed("source_law") && changed("source_kurtosis"))
    refuse("source_kurtosis", R"(source_law takes its place; remove it, or write a law as {"kurtosis": 3})");
}

void check_fit(const Choice& choice, const Choice& mixing, Faults& faults,
               std::string_view remedy = "change one, or pair values with a zip") {
  const int dimension = mixing.most_dimension;
  if (dimension >= choice.least_dimension && dimension <= choice.most_dimension) return;
  const bool exact = choice.least_dimension == choice.most_dimension;
  faults.add(fmt::format("{} is {}, which suits {}{} sources, but {} has {}; {}", choice.path,
                         abridged(choice.value.label), exact ? "" : "at most ", choice.most_dimension, mixing.path,
                         dimension, remedy));
}

}  // namespace

void check_effects(const Outline& outline, Grid& grid, const ParseContext& context) {
  for (std::size_t index = 0; index < grid.table.size(); ++index) {
    if (grid.table[index].used_by) check_use(index, outline, grid, context.faults);
  }
  check_switches(outline, grid, context);
}

// Where a value meets every mixing matrix, it is enough to try the smallest and the largest.
void check_dimensions(const Grid& grid, const ParseContext& context) {
  Faults& faults = context.faults;
  const Variation& mixing = grid.variation("mixing");
  if (mixing.choices.empty()) return;
  const auto [smallest, largest] = std::ranges::minmax_element(mixing.choices, {}, &Choice::most_dimension);
  for (const Variation& variation : grid.variations) {
    const bool paired = variation.axis && variation.axis == mixing.axis;
    if (paired && grid.axes[*variation.axis].values.empty()) continue;
    const auto hardest_for = [&, least = smallest, most = largest](const Choice& choice) -> const Choice& {
      return least->most_dimension < choice.least_dimension ? *least : *most;
    };
    for (std::size_t i = 0; i < variation.choices.size(); ++i) {
      check_fit(variation.choices[i], paired ? mixing.choices[i] : hardest_for(variation.choices[i]), faults);
    }
    for (const std::optional<Choice>& own : variation.own) {
      if (own) check_fit(*own, hardest_for(*own), faults);
    }
  }
  if (context.dataset == nullptr) return;
  const Choice recorded = identity_mixing(*context.dataset);
  for (const Choice& choice : mixing.choices) check_fit(choice, recorded, faults, "change one");
}

}  // namespace icasweep
