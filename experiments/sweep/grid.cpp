#include "experiments/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "experiments/sweep/dataset.hpp"
#include "experiments/sweep/ranges.hpp"

namespace icasweep {
namespace {

Choice read_one_value(const Parameter& parameter, const Node& node, ParseContext& context) {
  if (is_range(node.json) || (node.json.is_array() && parameter.kind.list_depth == 0)) {
    node.refuse("use one value, or move it to grid");
  }
  return read_choice(parameter.kind, node, context);
}

std::vector<Choice> read_choices(std::size_t index, const Outline& outline, ParseContext& context) {
  const Parameter& parameter = outline.table[index];
  const std::optional<Placement>& placement = outline.placements[index];
  if (const auto reason = context.dataset != nullptr ? why_replaced(parameter, *context.dataset) : std::nullopt) {
    if (placement) throw Fault(fmt::format("{} is given, but {}", placement->node.path, *reason));
    if (parameter.name == "mixing") return {identity_mixing(*context.dataset)};
  }
  if (!placement) {
    if (parameter.default_json.empty()) {
      throw Fault(fmt::format("{} is missing; give it in fixed or in grid. {}", parameter.name, parameter.doc));
    }
    SweepJson json = default_value(parameter, context.dataset);
    return {read_choice(parameter.kind, {json, "the default " + parameter.name}, context)};
  }
  const Node& node = placement->node;
  if (!placement->axis) return {read_one_value(parameter, node, context)};
  const AxisOutline& axis = outline.axes[*placement->axis];
  if (axis.form != AxisOutline::Form::design) return read_axis_values(parameter.kind, node, context);
  // A design's dimensions follow the table of parameters, so that the order of its keys does not matter.
  const auto dimension = std::ranges::count_if(axis.members, [&](std::size_t other) { return other < index; });
  return read_design_values(parameter.kind, node, sobol_coordinates(dimension, axis.points), context);
}

// Numbers have rounded labels, unless that would give two of them the same one.
void keep_labels_distinct(std::vector<Choice>& choices) {
  std::unordered_map<std::string_view, const Choice*> labelled;
  const bool clash = std::ranges::any_of(choices, [&](const Choice& choice) {
    return labelled.emplace(choice.value.label, &choice).first->second->digest != choice.digest;
  });
  for (Choice& choice : choices) {
    if (clash && choice.value.number) choice.value.label = choice.value.json;
  }
}

Variation read_variation(std::size_t index, const Outline& outline, const std::set<std::int64_t>& lengths,
                         ParseContext& context) {
  const Parameter& parameter = outline.table[index];
  Variation variation;
  variation.given = outline.placements[index].has_value();
  if (variation.given) variation.axis = outline.placements[index]->axis;
  variation.hidden = context.dataset != nullptr && why_replaced(parameter, *context.dataset);
  if (!parameter.switched_by.empty() && !outline.places(parameter.switched_by)) variation.hidden = true;
  if (parameter.name == "source_kurtosis" && outline.places("source_law") && !variation.given) variation.hidden = true;
  context.schedules.values.clear();
  // A formula that only some of the runs use is checked as far as all of them go. The solver checks the rest.
  const bool zipped = variation.axis && outline.axes[*variation.axis].members.size() > 1;
  context.iterations = zipped ? *lengths.begin() : *lengths.rbegin();
  if (!context.faults.attempt([&] { variation.choices = read_choices(index, outline, context); }))
    variation.choices.clear();
  const auto add_digest = [&](Choice& choice) {
    const bool is_off = !parameter.switched_by.empty() && choice.value.json == parameter.default_json;
    if (!is_off) choice.digest = text_digest(parameter.name + '=' + choice.value.json);
  };
  std::ranges::for_each(variation.choices, add_digest);
  keep_labels_distinct(variation.choices);
  context.iterations = *lengths.begin();
  for (const SolverOutline& solver : outline.solvers) {
    std::optional<Choice>& own = variation.own.emplace_back();
    if (!solver.own.contains(index)) continue;
    context.faults.attempt([&] { add_digest(own.emplace(read_one_value(parameter, solver.own.at(index), context))); });
  }
  return variation;
}

// Either `iterations` or `samples` sets the length of the runs. Batch sizes can be compared only on equal samples.
void read_budget(const Outline& outline, Grid& grid, ParseContext& context) {
  const std::size_t iterations = *parameter_index("iterations"), samples = *parameter_index("samples");
  const Variation& batches = grid.variation("batch_size");
  std::set<double> sizes;
  for (std::size_t solver = 0; solver < outline.solvers.size(); ++solver) {
    for (const Choice& batch : batches.of_solver(solver)) sizes.insert(*batch.scalar);
  }
  const bool by_samples = outline.placements[samples] || (!outline.placements[iterations] && sizes.size() > 1);
  if (by_samples && outline.placements[iterations]) {
    context.faults.add(fmt::format("{} and {} are both given; keep one", outline.placements[iterations]->node.path,
                                   outline.placements[samples]->node.path));
  }
  Variation& unused = grid.variations[by_samples ? iterations : samples];
  unused.hidden = true;
  std::ranges::fill(unused.choices, Choice{{}, {"not given", {}, "null"}});

  const Variation& budgets = grid.variations[by_samples ? samples : iterations];
  const auto add = [&](const Choice& budget, double batch_size) {
    const auto length =
        static_cast<std::int64_t>(*budget.scalar) / (by_samples ? static_cast<std::int64_t>(batch_size) : 1);
    if (length < 1 || length > limits::iterations) {
      throw Fault(fmt::format("{} is {}, which is {} batches of {}; use from 1 to {} batches", budget.path,
                              budget.value.json, length, batch_size, limits::iterations));
    }
    grid.iterations.insert(length);
  };
  constexpr std::size_t most_combinations = 100'000;
  if (sizes.size() * budgets.choices.size() > most_combinations) sizes = {*sizes.begin(), *sizes.rbegin()};
  for (std::size_t point = 0; point < budgets.choices.size(); ++point) {
    const bool paired = budgets.axis && budgets.axis == batches.axis && point < batches.choices.size();
    for (std::size_t solver = 0; paired && solver < outline.solvers.size(); ++solver) {
      add(budgets.choices[point], *(batches.own[solver] ? *batches.own[solver] : batches.choices[point]).scalar);
    }
    for (auto size = sizes.begin(); !paired && size != sizes.end(); ++size) add(budgets.choices[point], *size);
  }
}

// A results file keeps the document, which must mean the same when a later release has other defaults.
void write_defaults(SweepJson& sweep, const Grid& grid, const Dataset* dataset) {
  for (const Parameter& parameter : grid.table) {
    const Variation& variation = grid.variation(parameter.name);
    if (variation.given || variation.hidden || parameter.default_json.empty()) continue;
    const SweepJson value = default_value(parameter, dataset);
    if (parameter.role != Role::judging) sweep["fixed"][parameter.name] = value;
    if (parameter.role == Role::judging && !value.is_null()) sweep[parameter.name] = value;
  }
}

}  // namespace

Grid read_grid(const Node& sweep, std::vector<Parameter> table, ParseContext& context) {
  Faults& faults = context.faults;
  Grid grid;
  grid.table = std::move(table);
  const Outline outline = read_outline(sweep, grid.table, faults);
  for (const SolverOutline& solver : outline.solvers) {
    grid.solvers.values.push_back({solver.name, {}, SweepJson(solver.name).dump()});
    grid.kicked.push_back(solver.kicked);
  }
  grid.variations.resize(outline.table.size());
  const auto read_variations = [&](bool those_of_the_budget, const std::set<std::int64_t>& lengths) {
    for (std::size_t index = 0; index < grid.table.size(); ++index) {
      const bool of_budget = grid.table[index].role == Role::judging || grid.table[index].name == "batch_size";
      if (of_budget == those_of_the_budget) grid.variations[index] = read_variation(index, outline, lengths, context);
    }
  };
  // Formulas are checked as far as the longest run goes, so the budget is read first.
  read_variations(true, {1});
  faults.attempt([&] { read_budget(outline, grid, context); });
  if (grid.iterations.empty()) grid.iterations = {SolverOptions().iterations};
  read_variations(false, grid.iterations);
  check_effects(outline, grid, context);
  add_axes(outline, grid, faults);
  check_dimensions(grid, context);
  write_defaults(sweep.json, grid, context.dataset);
  return grid;
}

}  // namespace icasweep
