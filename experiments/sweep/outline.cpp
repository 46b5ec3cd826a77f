#include "experiments/sweep/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace icasweep {
namespace {

constexpr std::size_t longest_axis_name = 64;
const Bounds design_points = Bounds::count(1, limits::axis_values);

// An axis is a variable of the results file, a column of tables, and a word in exclusions. These have other uses there.
constexpr auto reserved_axis_names = std::to_array<std::string_view>(
    {"trial",    "solver",     "status",    "first_hit",  "settled_at", "final_ici", "final_amari",    "ici",
     "unmixing", "checkpoint", "iteration", "row",        "column",     "cell",      "verdict",        "dimension",
     "sweep",    "seed",       "trials",    "iterations", "threshold",  "ici_trial", "unmixing_trial", "writers"});

// In a summary's JSON, a solver's name is a key beside these.
// clang-format off
constexpr auto reserved_solver_names = std::to_array<std::string_view>(
    {"cell", "parameters", "labels", "baseline", "challenger", "trials", "pending", "measure", "skipped", "verdict",
     "unclear_because", "speed_up", "speed_up_low", "speed_up_high", "speed_up_kind", "wins", "losses", "ties",
     "p_value", "adjusted_p_value", "diverges_more", "flag", "noise_floor", "work_speed_up", "work_speed_up_low",
     "work_speed_up_high", "work_speed_up_kind"});
// clang-format on

SweepJson members_schema(SweepJson (*values)(const Kind&, const SweepJson&)) {
  SweepJson properties;
  for (const Parameter& parameter : parameters()) {
    properties[parameter.name] = described(values(parameter.kind, parameter_reference(parameter.name)), parameter.doc);
  }
  return object_schema(properties);
}

SweepJson zip_schema(const SweepJson& members) {
  return object_schema(
      {{"zip", described(members, "Parameters that move together, each with as many values.")},
       {"labels", described(list_schema(name_schema(), 1, limits::axis_values), "One for each point.")}},
      {"zip"});
}

SweepJson design_schema(const SweepJson& members) {
  return object_schema({{"sobol", described(members, "Parameters whose values a Sobol sequence picks.")},
                        {"points", described(design_points.schema(), "A power of two fills the space most evenly.")}},
                       {"sobol", "points"});
}

bool is_identifier(const std::string& name) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && name.size() <= longest_axis_name && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, allowed);
}

void check_axis_name(const std::string& name, const Node& node, bool is_varied) {
  if (!is_identifier(name)) {
    throw Fault(fmt::format("{} cannot name an axis; use a letter, then up to {} letters, digits and underscores",
                            node.path, longest_axis_name - 1));
  }
  if (is_varied || std::ranges::count(reserved_axis_names, name) > 0) {
    throw Fault(fmt::format("{} has a name that is taken; give this axis a name of its own", node.path));
  }
}

class OutlineReader {
 public:
  OutlineReader(ParameterTable table, Faults& faults) : faults_(faults) {
    outline_.table = table;
    outline_.placements.resize(outline_.table.size());
  }

  Outline read(const Node& sweep) {
    const Node fixed = sweep["fixed"];
    const Node grid = sweep["grid"];
    for (const Parameter& parameter : outline_.table) {
      if (parameter.role == Role::judging && sweep.has(parameter.name))
        place(parameter.name, sweep[parameter.name], {});
    }
    for (const std::string& key : keys_of(fixed.json)) place(key, fixed[key], std::nullopt);
    for (const std::string& key : keys_of(grid.json)) faults_.attempt([&] { add_axis(key, grid[key]); });
    for (const AxisOutline& axis : outline_.axes) {
      // It may share the name of a parameter that is fixed, or each new parameter would break some older sweep.
      const std::optional<std::size_t> namesake = parameter_index(axis.name, outline_.table);
      const bool is_varied = namesake && outline_.placements[*namesake] && outline_.placements[*namesake]->axis;
      if (axis.form != AxisOutline::Form::plain)
        faults_.attempt([&] { check_axis_name(axis.name, axis.node, is_varied); });
    }
    if (sweep.has("solvers")) faults_.attempt([&] { add_solvers(sweep["solvers"]); });
    if (outline_.solvers.empty()) outline_.solvers = std::vector<SolverOutline>{{"unperturbed"}, {"perturbed", true}};
    return std::move(outline_);
  }

 private:
  void add_solvers(const Node& solvers) {
    if (!solvers.json.is_object() || solvers.json.empty() || solvers.json.size() > limits::solvers) {
      solvers.refuse(fmt::format(R"(use 1 to {} named solvers, such as {{"plain": {{}}, "kicked": {{"kicks": true}}}})",
                                 limits::solvers));
    }
    for (const std::string& name : keys_of(solvers.json)) faults_.attempt([&] { add_solver(name, solvers[name]); });
  }

  void add_solver(const std::string& name, const Node& node) {
    SweepJson text = name;
    SolverOutline& solver = outline_.solvers.emplace_back(SolverOutline{Node{text, "the name of " + node.path}.name()});
    if (std::ranges::count(reserved_solver_names, name) > 0) {
      throw Fault(fmt::format("{} has a name that summaries use; give this solver another", node.path));
    }
    if (!node.json.is_object()) node.refuse("use an object {parameter: value, ...}, which may be empty");
    for (const std::string& key : keys_of(node.json)) {
      const std::optional<std::size_t> index = parameter_index(key, outline_.table);
      if (key == "kicks") continue;
      if (!index) {
        faults_.add(unknown_parameter(node.path_of(key), key, outline_.table));
      } else if (!outline_.table[*index].belongs_to_solver()) {
        faults_.add(
            fmt::format("{} must be the same for every solver, or they cannot be compared; move it to fixed or grid",
                        node.path_of(key)));
      } else {
        solver.own.emplace(*index, node[key]);
        solver.kicked = solver.kicked || outline_.table[*index].role == Role::kick;
      }
    }
    if (!node.has("kicks")) return;
    if (!node.json["kicks"].is_boolean()) node["kicks"].refuse("use true or false, without quotes");
    if (node.json["kicks"] == false && solver.kicked)
      node["kicks"].refuse("the solver also gives a kick parameter; keep one");
    solver.kicked = node.json["kicks"];
  }

  void place(const std::string& name, const Node& node, std::optional<std::size_t> axis) {
    const std::optional<std::size_t> index = parameter_index(name, outline_.table);
    if (!index) return faults_.add(unknown_parameter(node.path, name, outline_.table));
    std::optional<Placement>& placement = outline_.placements[*index];
    if (placement) return faults_.add(fmt::format("{} is also given as {}; keep one", node.path, placement->node.path));
    placement.emplace(Placement{node, axis});
    if (axis) outline_.axes[*axis].members.push_back(*index);
  }

  void add_axis(const std::string& name, const Node& node) {
    const std::size_t index = outline_.axes.size();
    AxisOutline& axis = outline_.axes.emplace_back(AxisOutline{name, node});
    if (!node.has("zip") && !node.has("sobol")) {
      if (parameter_index(name, outline_.table) || !node.json.is_object() || is_range(node.json))
        return place(name, node, index);
      node.refuse(R"(an axis that is no parameter needs {"zip": {...}} or {"sobol": {...}, "points": N})");
    }

    const bool zipped = node.has("zip");
    axis.form = zipped ? AxisOutline::Form::zip : AxisOutline::Form::design;
    node.check_keys(zipped ? zip_schema({}) : design_schema({}), faults_);
    const Node members = node[zipped ? "zip" : "sobol"];
    if (!members.json.is_object() || members.json.empty()) members.refuse("use an object {parameter: values, ...}");
    for (const std::string& key : keys_of(members.json)) place(key, members[key], index);
    if (!zipped) axis.points = design_points.read_whole(node["points"]);
  }

  Faults& faults_;
  Outline outline_;
};

}  // namespace

Outline read_outline(const Node& sweep, ParameterTable table, Faults& faults) {
  return OutlineReader(table, faults).read(sweep);
}

bool may_name_axis(const std::string& name) {
  return is_identifier(name) &&
         std::ranges::count(reserved_axis_names, name) + std::ranges::count(measure_table, name, &Measure::name) == 0;
}

SweepJson parameter_reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

SweepJson fixed_schema() {
  SweepJson properties;
  for (const Parameter& parameter : parameters()) properties[parameter.name] = parameter_reference(parameter.name);
  return object_schema(properties);
}

SweepJson solvers_schema() {
  SweepJson properties{
      {"kicks", described({{"type", "boolean"}}, "Whether it is kicked; a kick parameter implies it.")}};
  for (const Parameter& parameter : parameters()) {
    if (parameter.belongs_to_solver()) properties[parameter.name] = parameter_reference(parameter.name);
  }
  return {{"type", "object"},
          {"minProperties", 1},
          {"maxProperties", limits::solvers},
          {"propertyNames", {{"not", {{"enum", reserved_solver_names}}}}},
          {"additionalProperties", object_schema(properties)}};
}

SweepJson grid_schema() {
  SweepJson schema = members_schema(axis_values_schema);
  schema["additionalProperties"] = any_of_schema(
      {zip_schema(members_schema(axis_values_schema)), design_schema(members_schema(design_values_schema))});
  schema["propertyNames"] = {{"pattern", fmt::format("^[A-Za-z][A-Za-z0-9_]{{0,{}}}$", longest_axis_name - 1)},
                             {"not", {{"enum", reserved_axis_names}}}};
  return schema;
}

SweepJson parameter_definitions() {
  SweepJson definitions;
  for (const Parameter& parameter : parameters()) {
    SweepJson& schema = definitions[parameter.name] = described(choice_schema(parameter.kind), parameter.doc);
    if (!parameter.default_json.empty()) schema["default"] = SweepJson::parse(parameter.default_json);
  }
  return definitions;
}

}  // namespace icasweep
