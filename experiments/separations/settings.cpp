#include "experiments/separations/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/sweep/parameters.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

using Json = SweepJson;

Json separation_defaults() {
  const SolverOptions solver = SeparationOptions().solver;
  Json defaults;
  for (const Parameter& parameter : parameters()) {
    if (parameter.belongs_to_solver() && !parameter.is_constant)
      defaults[parameter.name] = Json::parse(parameter.default_json);
  }
  defaults["step_size"] = solver.step_size;
  defaults["batch_size"] = solver.batch_size;
  defaults["nonlinearity"] = score_names[static_cast<std::size_t>(solver.score)];
  defaults["whiteness"] = solver.whiteness;
  defaults["kick"] = kick_kind_names[static_cast<std::size_t>(solver.kick->kind)];
  return defaults;
}

// A summary gives flags and matrices as text, and so does a command line.
Json typed_value(const std::string& name, const Json& value, Faults& faults) {
  if (!value.is_string()) return value;
  const auto& text = value.get_ref<const std::string&>();
  if (name == "max_norm" && text == "none") return nullptr;
  return Json::accept(text) ? parse_json_text(text, faults) : Json(valid_utf8(text));
}

// What a named solver of a summary gives itself. By default that is its one challenger, or its only solver.
Json own_parameters(Json& summary, std::string name) {
  Json& cells = summary["cells"];
  const Json& usual = cells[0][cells[0]["challenger"].is_string() ? "challenger" : "baseline"];
  if (name.empty() && cells.size() == 1 && usual.is_string()) name = usual;
  Json& solvers = summary["solvers"];
  if (!solvers.contains(name) || !solvers[name].is_object()) {
    throw Fault(fmt::format("choose one of its solvers with --solver: {}", fmt::join(keys_of(solvers), ", ")));
  }
  Json own = solvers[name];
  if (own["kicks"] == false) own["kick_size"] = 0;
  own.erase("kicks");
  return own;
}

Json parameters_in(const std::filesystem::path& file, const std::string& solver, Faults& faults) {
  Json document = parse_json_text(read_input_file(file), faults);
  Json overriding = Json::object();
  const bool names_solvers = document.contains("cells") && document["solvers"].is_object();
  if (!solver.empty() && !names_solvers) throw Fault("--solver needs the summary of a sweep that names its solvers");
  if (document.contains("cells")) {
    const Json& cells = document["cells"];
    const auto of_another_cell = [&](const Json& entry) {
      return !entry.is_object() || entry.value("cell", Json()) != cells[0].value("cell", Json());
    };
    if (!cells.is_array() || cells.empty() || std::any_of(cells.begin(), cells.end(), of_another_cell)) {
      throw Fault("it must hold exactly one cell; choose it with `icasweep summary --json --cell N`");
    }
    // A zip may bear the name of a fixed parameter.
    if (document["fixed"].is_object()) overriding = document["fixed"];
    if (names_solvers) overriding.update(own_parameters(document, solver));
    document = Json(document["cells"][0]);
  }
  if (document.contains("parameters")) document = Json(document["parameters"]);
  if (!document.is_object() || document.contains("grid") || document.contains("fixed")) {
    throw Fault(R"(use one cell's parameters, such as {"step_size": 0.01, "kick": "guided"})");
  }
  document.update(overriding);
  return document;
}

// In the table's order, in which kick times come before the decay that is checked against them.
// Gives the values as they were understood, or throws the faults found so far.
Json apply_parameters(Json given, const std::string& prefix, ParseContext context, SolverOptions& options) {
  context.iterations = options.iterations;
  Run run{{}, options};
  Json applied = Json::object();
  for (const Parameter& parameter : parameters()) {
    if (!given.contains(parameter.name) || !parameter.belongs_to_solver()) continue;
    context.faults.attempt([&] {
      Json value = typed_value(parameter.name, given[parameter.name], context.faults);
      if (value.is_object() && (value.contains("file") || value.contains("plug_in") || value.contains("formula")) &&
          parameter.role == Role::solver) {
        Node{value, prefix + parameter.name}.refuse("separating takes the built-in algorithms and scores alone");
      }
      context.schedules.values.clear();
      apply(parameter, read_choice(parameter.kind, {value, prefix + parameter.name}, context), run);
      applied[parameter.name] = value;
    });
  }
  context.faults.throw_if_any();
  options = run.options;
  return applied;
}

}  // namespace

SolverSettings read_solver_settings(const std::filesystem::path& file, const std::string& solver,
                                    const std::map<std::string, std::string>& values, SeparationOptions& options) {
  SolverSettings settings;
  Json all = separation_defaults();
  if (!file.empty()) {
    Faults faults(file.string());
    Json given = Json::object();
    faults.attempt([&] { given = parameters_in(file, solver, faults); });
    for (const std::string& key : keys_of(given)) {
      if (const auto index = parameter_index(key); index && parameters()[*index].belongs_to_solver()) continue;
      // A cell also names its problem, and its place on axes that have names of their own.
      if (!parameter_index(key) && likely_spelling(key, keys_of(all)))
        faults.add(unknown_parameter(abridged(key), key));
      settings.ignored.push_back(abridged(key));
    }
    all.update(apply_parameters(given, "", {faults, file.parent_path()}, options.solver));
  }
  Faults faults("the command line");
  all.update(apply_parameters(Json(values), "--", {faults, {}}, options.solver));
  settings.json = all.dump();
  return settings;
}

void set_solver_parameters(std::string_view json, SeparationOptions& options) {
  Faults faults("parameters");
  const Json given = parse_json_text(json, faults);
  for (const std::string& key : keys_of(given)) {
    const auto index = parameter_index(key);
    if (!index) faults.add(unknown_parameter(abridged(key), key));
    if (index && !parameters()[*index].belongs_to_solver()) faults.add(key + " is for sweeps, and is not the solver's");
  }
  apply_parameters(given, "", {faults, {}}, options.solver);
}

std::vector<std::pair<std::string, std::string>> solver_parameter_help() {
  const Json defaults = separation_defaults();
  std::vector<std::pair<std::string, std::string>> help;
  for (const Parameter& parameter : parameters()) {
    if (!parameter.belongs_to_solver()) continue;
    const Json value = defaults.value(parameter.name, Json::parse(parameter.default_json));
    help.emplace_back(parameter.name, fmt::format("{} [{}]", parameter.doc,
                                                  value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return help;
}

}  // namespace icasweep
