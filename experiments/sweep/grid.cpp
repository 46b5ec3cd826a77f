#include "experiments/sweep/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "experiments/sweep/dataset.hpp"
#include "experiments/sweep/kinds.hpp"
#include "experiments/sweep/parameters.hpp"
#include "experiments/sweep/placement.hpp"
#include "experiments/sweep/ranges.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/algorithms.hpp"

namespace icasweep {
namespace {

// A design's dimensions follow the table of parameters, so that the order of its keys does not matter.
std::vector<double> design_shares(const AxisOutline& design, std::size_t parameter) {
  const auto dimension = std::ranges::count_if(design.members, [&](std::size_t other) { return other < parameter; });
  return sobol_points(dimension + 1, design.points).back();
}

std::string default_json_of(const Parameter& parameter, const Reading& reading) {
  const std::string special = reading.dataset != nullptr ? default_json_on(parameter.name, *reading.dataset) : "";
  return special.empty() ? parameter.default_json : special;
}

// Recordings fix the number of sources as a mixing matrix does. For observations, this one is the mixing matrix.
Choice identity_for(const Dataset& dataset) {
  const int d = dataset.samples->dimension;
  return {Eigen::MatrixXd(Eigen::MatrixXd::Identity(d, d)), {"identity", {}, "null"}, {}, d, d, {}, dataset.key()};
}

Choice read_one_value(const Parameter& parameter, const Node& node, Reading& reading) {
  if (is_range(node.json) || (node.json.is_array() && parameter.kind.list_depth == 0)) {
    node.refuse("use one value, or move it to grid");
  }
  return read_choice(parameter.kind, node, reading);
}

std::vector<Choice> read_choices(std::size_t index, const Outline& outline, Reading& reading) {
  const Parameter& parameter = outline.table[index];
  const std::optional<Placement>& placement = outline.placements[index];
  if (const auto reason = reading.dataset != nullptr ? why_replaced(parameter, *reading.dataset) : std::nullopt) {
    if (placement) throw Fault(fmt::format("{} is given, but {}", placement->node.path, *reason));
    if (parameter.name == "mixing") return {identity_for(*reading.dataset)};
  }
  if (!placement) {
    if (parameter.default_json.empty()) {
      throw Fault(fmt::format("{} is missing; give it in fixed or in grid. {}", parameter.name, parameter.doc));
    }
    SweepJson json = SweepJson::parse(default_json_of(parameter, reading));
    return {read_choice(parameter.kind, {json, "the default " + parameter.name}, reading)};
  }
  const Node& node = placement->node;
  if (!placement->axis) return {read_one_value(parameter, node, reading)};
  const AxisOutline& axis = outline.axes[*placement->axis];
  if (axis.form != AxisOutline::Form::design) return read_axis_values(parameter.kind, node, reading);
  return read_design_values(parameter.kind, node, design_shares(axis, index), reading);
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
                         Reading& reading) {
  const Parameter& parameter = outline.table[index];
  Variation variation;
  if (outline.placements[index]) variation.axis = outline.placements[index]->axis;
  variation.hidden = reading.dataset != nullptr && why_replaced(parameter, *reading.dataset);
  if (!parameter.switched_by.empty() && !outline.places(parameter.switched_by)) variation.hidden = true;
  if (parameter.name == "source_kurtosis" && outline.places("source_law") && !outline.placements[index])
    variation.hidden = true;
  reading.schedules.clear();
  // A formula that only some of the runs use is checked as far as all of them go. The solver checks the rest.
  const bool zipped = variation.axis && outline.axes[*variation.axis].members.size() > 1;
  reading.iterations = zipped ? *lengths.begin() : *lengths.rbegin();
  if (!reading.faults.attempt([&] { variation.choices = read_choices(index, outline, reading); }))
    variation.choices.clear();
  const auto add_digest = [&](Choice& choice) {
    const bool is_off = !parameter.switched_by.empty() && choice.value.json == parameter.default_json;
    if (!is_off) choice.digest = text_digest(parameter.name + '=' + choice.value.json);
  };
  std::ranges::for_each(variation.choices, add_digest);
  keep_labels_distinct(variation.choices);
  reading.iterations = *lengths.begin();
  for (const SolverOutline& solver : outline.solvers) {
    std::optional<Choice>& own = variation.own.emplace_back();
    if (!solver.own.contains(index)) continue;
    reading.faults.attempt([&] { add_digest(own.emplace(read_one_value(parameter, solver.own.at(index), reading))); });
  }
  return variation;
}

// The values that one solver takes.
std::span<const Choice> choices_of(const Variation& variation, std::size_t solver) {
  return variation.own[solver] ? std::span(&*variation.own[solver], 1) : std::span(variation.choices);
}

// Either `iterations` or `samples` sets the length of the runs. Batch sizes can be compared only on equal samples.
void read_budget(const Outline& outline, Grid& grid, Reading& reading) {
  const std::size_t iterations = *parameter_index("iterations"), samples = *parameter_index("samples");
  const Variation& batches = grid.variation("batch_size");
  std::set<double> sizes;
  for (std::size_t solver = 0; solver < outline.solvers.size(); ++solver) {
    for (const Choice& batch : choices_of(batches, solver)) sizes.insert(*batch.scalar);
  }
  const bool by_samples = outline.placements[samples] || (!outline.placements[iterations] && sizes.size() > 1);
  if (by_samples && outline.placements[iterations]) {
    reading.faults.add(fmt::format("{} and {} are both given; keep one", outline.placements[iterations]->node.path,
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
    const bool used = std::ranges::any_of(choices_of(algorithm, solver), has_it);
    if (used) variation.hidden = false;
    if (!used && outline.solvers[solver].own.contains(index))
      refuse(outline.solvers[solver].own.at(index), choices_of(algorithm, solver).front());
  }
  if (!variation.hidden || !outline.placements[index] || variation.choices.empty()) return;
  const bool harmless = parameter.name == "step_size" || parameter.name == "precision" ||
                        variation.choices.front().value.json == parameter.default_json;
  if (variation.axis || parameter.is_constant || !harmless)
    refuse(outline.placements[index]->node, choices_of(algorithm, 0).front());
}

// A parameter that could have no effect is refused, unless it has its default.
void check_switches(const Outline& outline, const Grid& grid, const Reading& reading) {
  const auto changed = [&](const std::string& name) {
    const std::size_t index = *parameter_index(name, grid.table);
    return outline.placements[index] && std::ranges::any_of(grid.variations[index].choices, [&](const Choice& choice) {
             return grid.variations[index].axis || choice.value.json != grid.table[index].default_json;
           });
  };
  const auto refuse = [&](const std::string& name, const std::string& reason) {
    const Node& node = outline.placements[*parameter_index(name, grid.table)]->node;
    reading.faults.add(fmt::format("{} is given, but {}", node.path, reason));
  };
  for (const Parameter& parameter : grid.table) {
    if (!parameter.switched_by.empty() && !outline.places(parameter.switched_by) && changed(parameter.name))
      refuse(parameter.name, fmt::format("it does nothing without {}; add that", parameter.switched_by));
  }
  if (reading.dataset == nullptr && changed("sample_order"))
    refuse("sample_order", "drawn samples have no order; give sources or observations, or remove it");
  if (changed("source_law") && changed("source_kurtosis"))
    refuse("source_kurtosis", R"(source_law takes its place; remove it, or write a law as {"kurtosis": 3})");
}

Coordinate coordinate_of(std::size_t parameter, const Grid& grid) {
  Coordinate coordinate{grid.table[parameter].name, {}, grid.table[parameter].role};
  for (const Choice& choice : grid.variations[parameter].choices) coordinate.values.push_back(choice.value);
  return coordinate;
}

// A point of a zip is labelled by its members' values, and a point of a design by its number.
Value joint_value(const AxisOutline& outline, const std::vector<Coordinate>& members, std::size_t point) {
  std::vector<std::string> entries;
  std::vector<std::string_view> labels;
  for (const Coordinate& member : members) {
    entries.push_back(fmt::format(R"("{}":{})", member.name, member.values[point].json));
    labels.emplace_back(member.values[point].label);
  }
  std::ranges::sort(entries);
  std::string json = fmt::format("{{{}}}", fmt::join(entries, ","));
  if (outline.form == AxisOutline::Form::design) return {std::to_string(point), point, std::move(json)};
  if (outline.node.has("labels")) return {outline.node["labels"][point].name(), {}, std::move(json)};
  return {fmt::to_string(fmt::join(labels, ", ")), {}, std::move(json)};
}

Axis joint_axis(const AxisOutline& outline, const Grid& grid) {
  Axis axis{{outline.name, {}}, {}};
  std::vector<std::string> lengths;
  for (const std::size_t member : outline.members) {
    const Coordinate& coordinate = axis.members.emplace_back(coordinate_of(member, grid));
    lengths.push_back(fmt::format("{} of {}", coordinate.values.size(), coordinate.name));
  }
  const std::size_t points = axis.members.front().values.size();
  if (std::ranges::any_of(axis.members, [&](const Coordinate& member) { return member.values.size() != points; })) {
    throw Fault(fmt::format("{}.zip has lists of different lengths ({}); give each as many values", outline.node.path,
                            fmt::join(lengths, ", ")));
  }
  if (outline.node.has("labels")) {
    const Node labels = outline.node["labels"];
    if (!labels.json.is_array() || labels.json.size() != points) {
      labels.refuse(fmt::format("use a list of {} names, one for each point", points));
    }
  }
  for (std::size_t point = 0; point < points; ++point) axis.values.push_back(joint_value(outline, axis.members, point));
  return axis;
}

void check_distinct(const Axis& axis, const AxisOutline& outline, Faults& faults) {
  const std::string& path = outline.node.path;
  std::unordered_map<std::string_view, std::size_t> by_json;
  std::unordered_map<std::string_view, std::size_t> by_label;
  for (std::size_t i = 0; i < axis.values.size(); ++i) {
    const Value& value = axis.values[i];
    if (const std::size_t twin = by_json.emplace(value.json, i).first->second; twin != i) {
      const std::string fault = fmt::format("{0}[{1}] is {2}, as is {0}[{3}]", path, i, abridged(value.json), twin);
      if (outline.form == AxisOutline::Form::design) throw Fault(fault + "; use fewer points, or wider intervals");
      faults.add(fault + "; give each value once");
    } else if (const std::size_t namesake = by_label.emplace(value.label, i).first->second; namesake != i) {
      faults.add(fmt::format("{0}[{1}] is called \"{2}\", as is {0}[{3}]; give each a name of its own", path, i,
                             value.label, namesake));
    }
  }
}

// An axis with a fault in any member is left without values.
Axis make_axis(const AxisOutline& outline, const Grid& grid, Faults& faults) {
  Axis axis{{outline.name, {}}, {}};
  const auto faulty = [&](std::size_t member) { return grid.variations[member].choices.empty(); };
  if (outline.members.empty() || std::ranges::any_of(outline.members, faulty)) return axis;
  faults.attempt([&] {
    const bool plain = outline.form == AxisOutline::Form::plain;
    axis = plain ? Axis{coordinate_of(outline.members.front(), grid), {}} : joint_axis(outline, grid);
    check_distinct(axis, outline, faults);
  });
  return axis;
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

// Where a value meets every mixing matrix, it is enough to try the smallest and the largest.
void check_dimensions(const Grid& grid, Faults& faults) {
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
}

void number_cells(Grid& grid) {
  std::vector<std::size_t> sizes;
  double cells = 1;
  for (const Axis& axis : grid.axes) cells *= static_cast<double>(sizes.emplace_back(axis.values.size()));
  if (cells > limits::cells) {
    throw Fault(fmt::format("grid has {} = {:.3g} cells; use at most {}, or a Sobol design", fmt::join(sizes, " x "),
                            cells, limits::cells));
  }
  if (cells * static_cast<double>(grid.kicked.size()) > limits::places) {
    throw Fault(fmt::format("{} solvers on {} cells are too many; their product may be {}", grid.kicked.size(), cells,
                            limits::places));
  }
  if (cells == 0) return;
  grid.strides.resize(sizes.size());
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    grid.strides[axis] = grid.cell_count;
    grid.cell_count *= static_cast<std::int64_t>(sizes[axis]);
  }
}

}  // namespace

const Variation& Grid::variation(std::string_view parameter) const {
  return variations[*parameter_index(parameter, table)];
}

Grid read_grid(const Node& sweep, std::vector<Parameter> table, Reading& reading) {
  Faults& faults = reading.faults;
  Grid grid;
  grid.table = std::move(table);
  const Outline outline = read_outline(sweep, grid.table, faults);
  for (const SolverOutline& solver : outline.solvers) {
    grid.solvers.values.push_back({solver.name, {}, SweepJson(solver.name).dump()});
    grid.kicked.push_back(solver.kicked);
  }
  grid.variations.resize(outline.table.size());
  // Formulas are checked as far as the longest run goes, so what sets the runs' lengths is read first.
  for (const bool sets_length : {true, false}) {
    for (std::size_t index = 0; index < outline.table.size(); ++index) {
      const Parameter& parameter = outline.table[index];
      if (sets_length != (parameter.role == Role::judging || parameter.name == "batch_size")) continue;
      grid.variations[index] =
          read_variation(index, outline, sets_length ? std::set<std::int64_t>{1} : grid.iterations, reading);
      grid.variations[index].given = outline.placements[index].has_value();
    }
    if (sets_length) faults.attempt([&] { read_budget(outline, grid, reading); });
    if (grid.iterations.empty()) grid.iterations = {SolverOptions().iterations};
  }
  for (std::size_t index = 0; index < outline.table.size(); ++index) {
    if (outline.table[index].used_by) check_use(index, outline, grid, faults);
  }
  check_switches(outline, grid, reading);
  for (const AxisOutline& axis : outline.axes) grid.axes.push_back(make_axis(axis, grid, faults));
  check_dimensions(grid, faults);
  if (reading.dataset != nullptr) {
    const Choice recorded = identity_for(*reading.dataset);
    for (const Choice& mixing : grid.variation("mixing").choices) check_fit(mixing, recorded, faults, "change one");
  }
  faults.attempt([&] { number_cells(grid); });

  // A results file keeps the document, which must mean the same when a later release has other defaults.
  for (std::size_t index = 0; index < outline.table.size(); ++index) {
    const Parameter& parameter = outline.table[index];
    if (outline.placements[index] || parameter.default_json.empty() || grid.variations[index].hidden) continue;
    const SweepJson value = SweepJson::parse(default_json_of(parameter, reading));
    if (parameter.role != Role::judging) sweep.json["fixed"][parameter.name] = value;
    if (parameter.role == Role::judging && !value.is_null()) sweep.json[parameter.name] = value;
  }
  return grid;
}

}  // namespace icasweep
