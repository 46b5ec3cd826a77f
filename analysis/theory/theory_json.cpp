#include "analysis/sweep_json.hpp"
#include "analysis/theory/problems.hpp"

namespace icasweep {
namespace {

Json rows_json(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise()) rows.push_back(std::vector<double>(row.begin(), row.end()));
  return rows;
}

Json rule_json(const ProblemTheory& found, const theory::Separation& rule) {
  Json json{{"stable", rule.stable()}};
  json["step_limit"] = rule.stable() ? Json(rule.step_limit()) : Json();
  for (int source = 0; source < found.model.dimension(); ++source) {
    json["lambda"].push_back(found.scale(rule, source));
    json["kappa"].push_back(rule.outputs[source].kappa);
    if (found.model.score == Score::extended) json["sign"].push_back(rule.outputs[source].sign);
  }
  return json;
}

Json equilibrium_json(const PlacedEquilibrium& equilibrium) {
  std::vector<double> eigenvalues = equilibrium.eigenvalues;
  // Differencing leaves errors near 1e-10, which would hide that an eigenvalue is -4, or 0.
  for (double& value : eigenvalues) value = std::round(value * 1e8) / 1e8 + 0.0;
  return {{"w", rows_json(equilibrium.w)}, {"separating", equilibrium.separating}, {"stable", equilibrium.stable},
          {"eigenvalues", eigenvalues},    {"contrast", equilibrium.contrast},     {"kind", equilibrium.kind}};
}

Json problem_json(const Sweep& sweep, const DistinctProblem& problem, const ProblemTheory& found) {
  Json json;
  for (const auto& [name, value, role] : problem_settings(sweep, problem.first_place)) {
    json["parameters"][name] = number_or_label(value);
  }
  json["cells"] = problem.cells;
  for (std::size_t flag = 1; flag <= static_cast<std::size_t>(Flag::noise_floor); ++flag) {
    json["flagged"][std::string(flag_names[flag])] = problem.flagged.cells[flag];
  }
  json["noise_floor"] = std::isfinite(problem.lowest_floor)
                            ? Json{{"lowest", problem.lowest_floor}, {"highest", problem.highest_floor}}
                            : Json();
  for (const auto& [batch_size, errors] : problem.tracking_errors) {
    const auto [best_step, least_error] = found.tracking().best_step(batch_size);
    Json entry{{"batch_size", batch_size}, {"best_step", best_step}, {"best_tracking_error", least_error}};
    for (const auto& [step, error] : errors) entry["steps"].push_back({{"step_size", step}, {"tracking_error", error}});
    json["tracking"].push_back(std::move(entry));
  }
  for (const Law& law : found.model.laws) json["source_laws"].push_back(law.description());
  json["separation"] = {{"plain", rule_json(found, found.plain)}, {"whiteness", rule_json(found, found.white)}};
  json["w_is"] = found.random_mixing ? "W A" : "W";
  json["complete"] = found.complete;
  json["equilibria"] = Json::array();
  for (const PlacedEquilibrium& equilibrium : found.equilibria) {
    json["equilibria"].push_back(equilibrium_json(equilibrium));
  }
  if (!found.degrees.empty()) json["contrast_by_angle"] = {{"degrees", found.degrees}, {"contrast", found.contrasts}};
  return json;
}

}  // namespace

void write_theory_json(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out) {
  TheoryFinder find_theory(sweep);
  for (const DistinctProblem& problem : problems) {
    out.print("{}\n{}", &problem == problems.data() ? "[" : ",",
              json_text(problem_json(sweep, problem, find_theory(problem.first_place))));
  }
  out.print("\n]\n");
}

}  // namespace icasweep
