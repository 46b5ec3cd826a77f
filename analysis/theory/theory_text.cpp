#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/summary/phrases.hpp"
#include "analysis/theory/problems.hpp"

namespace icasweep {
namespace {

// Past these limits the text is cut short; --json always has everything.
constexpr std::size_t most_problems_in_full = 4;
constexpr std::size_t most_problem_lines = 200;
constexpr int most_kinds_in_full = 12;
constexpr int widest_printed_matrix = 8;

// Four decimals, or an exponent where those would hide the number. `unit` is the size of its neighbours.
std::string decimal(double number, double unit = 1) {
  if (std::isnan(number)) return "-";
  if (std::abs(number) < 1e-8 * unit) number = 0;
  return unit >= 0.01 && unit < 1e4 ? fmt::format("{:.4f}", number) : fmt::format("{:.4e}", number);
}

std::string eigenvalue_text(const std::vector<double>& eigenvalues) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> groups;
  for (auto first = eigenvalues.begin(); first != eigenvalues.end();) {
    const auto last = std::upper_bound(first, eigenvalues.end(), *first + 1e-6);
    groups.push_back(decimal(*first) + (last - first > 1 ? fmt::format(" (×{})", last - first) : ""));
    first = last;
  }
  if (groups.size() > most_listed) return groups.front() + " to " + groups.back();
  return fmt::format("{}", fmt::join(groups, ", "));
}

void write_sources(const ProblemTheory& found, TextOutput& out) {
  const bool has_signs = found.model.score == Score::extended;
  out.print("  {:<9}{:>12}{:>12}{:>12}{:>12}{}  law\n", "source", "λ plain", "κ plain", "λ whiteness", "κ whiteness",
            has_signs ? "  sign" : "");
  const Problem& problem = found.run.problem;
  for (int first = 0, last = 0; first < problem.dimension(); first = last) {
    const auto is_alike = [&](int source) {
      return found.model.laws[source] == found.model.laws[first] &&
             problem.variance_of(source) == problem.variance_of(first);
    };
    while (last < problem.dimension() && is_alike(last)) ++last;
    out.print("  {:<9}", last - first == 1 ? fmt::format("{}", last) : fmt::format("{}-{}", first + 1, last));
    for (const theory::Separation* rule : {&found.plain, &found.white}) {
      const double scale = found.scale(*rule, first);
      out.print("{:>12}{:>12}", decimal(scale, scale), decimal(rule->outputs[first].kappa));
    }
    if (has_signs) out.print("{:>6}", found.plain.outputs[first].sign > 0 ? "+" : "-");
    out.print("  {}\n", found.model.laws[first].description());
  }
}

// Both conditions are hardest on the two smallest κ. 1 + κ > 0 holds for every score that rises.
void write_condition(const theory::Separation& rule, bool whiteness, bool in_use, TextOutput& out) {
  if (!rule.exists()) {
    return out.print("  {} rule{}: there is no separating equilibrium, since {}.\n", whiteness ? "Whiteness" : "Plain",
                     in_use ? " (in use)" : "",
                     whiteness ? "the score's moments are not finite" : "E f(y) y is 1 at no scale of y");
  }
  std::vector<double> kappa;
  kappa.reserve(rule.outputs.size());
  for (const theory::Output& output : rule.outputs) kappa.push_back(output.kappa);
  std::ranges::sort(kappa);
  out.print("  {} rule{}: separation is {}; the least {} is {}, and must exceed {}.\n",
            whiteness ? "Whiteness" : "Plain", in_use ? " (in use)" : "", rule.stable() ? "stable" : "NOT stable",
            whiteness ? "κi + κj" : "(1 + κi)(1 + κj)",
            decimal(whiteness ? kappa[0] + kappa[1] : (1 + kappa[0]) * (1 + kappa[1])), whiteness ? 0 : 1);
}

void write_tracking(const DistinctProblem& problem, const ProblemTheory& found, TextOutput& out) {
  constexpr int most_listed = 12;
  for (int sizes = 0; const auto& [batch_size, errors] : problem.tracking_errors) {
    if (++sizes > most_listed) return out.print("  --json has the other batch sizes.\n");
    const auto [best_step, least_error] = found.tracking().best_step(batch_size);
    out.print("  At batch_size {}, {}.\n", batch_size,
              std::isnan(best_step)
                  ? "the drift is too fast for any step to follow closely"
                  : fmt::format("the best step under this drift is {:.3g}, with a tracking error (mean_ici) of {:.3g}",
                                best_step, least_error));
    for (const auto& [step, error] : errors) {
      if (std::ssize(errors) > most_listed) break;
      out.print("    at a last step of {:<10.4g}{}\n", step,
                std::isfinite(error) ? fmt::format("{:.3g}", error)
                : std::isnan(error)  ? "falls far behind"
                                     : "unstable");
    }
  }
}

void write_noise(const DistinctProblem& problem, const ProblemTheory& found, TextOutput& out) {
  if (!found.separation().stable()) return;
  out.print("  The mean update is stable for steps below {:.3g}.\n", found.separation().step_limit());
  write_tracking(problem, found, out);
  if (std::isfinite(problem.lowest_floor) && problem.tracking_errors.empty()) {
    out.print("  ICI's noise floor is {:.3g}{}; the threshold is {}.\n", problem.lowest_floor,
              problem.highest_floor > problem.lowest_floor ? fmt::format(" to {:.3g}", problem.highest_floor) : "",
              found.run.options.threshold.value_or(default_threshold(found.model.dimension())));
  }
  for (const Flag flag : {Flag::step_too_large, Flag::noise_floor}) {
    const std::int64_t cells = problem.flagged.cells[static_cast<std::size_t>(flag)];
    if (cells > 0) out.print("  In {}, {}.\n", counted(cells, "cell"), flag_reason(flag));
  }
}

std::string scope_of_search(const ProblemTheory& found) {
  const int d = found.model.dimension();
  if (found.complete) return fmt::format("All {} equilibria", found.equilibria.size());
  if (!found.model.has_mean_field())
    return "The separating equilibrium (others are sought only for the built-in scores and the laws of "
           "source_kurtosis)";
  if (d > theory::max_search_dimension) {
    return fmt::format("The separating equilibrium (others are sought up to {} sources)", theory::max_search_dimension);
  }
  if (d == 2) return "Equilibria (the list may be incomplete)";
  return "Equilibria from a numerical search, which may be incomplete; one of each kind";
}

std::string_view stability_word(const theory::Equilibrium& equilibrium) {
  if (equilibrium.stable) return equilibrium.separating ? "stable" : "STABLE (a trap)";
  return equilibrium.eigenvalues.back() > 1e-5 ? "a saddle" : "neutral";
}

// A matrix of two rows takes one line, as in He and Xin's tables.
void write_matrix(const Eigen::MatrixXd& matrix, TextOutput& out) {
  const double unit = matrix.cwiseAbs().maxCoeff();
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (const double entry : matrix.row(i)) out.print("{:>12}", decimal(entry, unit));
    out.print("{}", matrix.rows() == 2 && i == 0 ? "  ;" : "\n");
  }
}

void write_equilibria(const ProblemTheory& found, TextOutput& out) {
  if (found.equilibria.empty()) return;
  out.print("\n  {}, as {}:\n", scope_of_search(found), found.random_mixing ? "W A, since A is random" : "W");
  int kind = -1;
  int left_out = 0;
  for (const PlacedEquilibrium& equilibrium : found.equilibria) {
    if (equilibrium.kind >= most_kinds_in_full && !equilibrium.stable) {
      ++left_out;
      continue;
    }
    if (std::exchange(kind, equilibrium.kind) != equilibrium.kind) {
      out.print("\n  {}, {}; J = {}; eigenvalues {}\n", equilibrium.separating ? "Separating" : "Mixing",
                stability_word(equilibrium), decimal(equilibrium.contrast), eigenvalue_text(equilibrium.eigenvalues));
    }
    if (found.model.dimension() <= widest_printed_matrix) write_matrix(equilibrium.w, out);
  }
  if (left_out > 0) out.print("\n  --json has {} more, of lower J and none of them stable.\n", left_out);
}

void write_contrast_by_angle(const ProblemTheory& found, TextOutput& out) {
  if (found.degrees.empty()) return;
  std::string degrees;
  std::string contrasts;
  for (std::size_t point = 0; point < found.degrees.size(); point += 3) {
    degrees += fmt::format("{:>9}°", found.degrees[point]);
    contrasts += fmt::format("{:>10}", decimal(found.contrasts[point]));
  }
  out.print("\n  θ   {}\n  J(θ){}\n", degrees, contrasts);
}

void write_problems_in_full(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out) {
  TheoryFinder find_theory(sweep);
  for (const DistinctProblem& problem : problems) {
    const ProblemTheory found = find_theory(problem.first_place);
    out.print("{}{} ({})\n\n", &problem == problems.data() ? "" : "\n",
              phrase::assignments(problem_settings(sweep, problem.first_place)), counted(problem.cells, "cell"));
    write_sources(found, out);
    out.print("\n");
    write_condition(found.plain, false, !found.model.whiteness, out);
    write_condition(found.white, true, found.model.whiteness, out);
    write_noise(problem, found, out);
    write_equilibria(found, out);
    write_contrast_by_angle(found, out);
  }
}

void write_problem_lines(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out) {
  constexpr std::string_view row = "{:<11}{:>19}{:>12}{:>9}{:>9}  {}\n";
  out.print(row, "separation", "largest eigenvalue", "step limit", "cells", "flagged", "problem");
  theory::SeparationFinder find_separation;
  for (const DistinctProblem& problem : problems.first(std::min(problems.size(), most_problem_lines))) {
    const theory::Separation rule = find_separation(theory::model_of(sweep.run(problem.first_place)));
    std::vector<Setting> varied = problem_settings(sweep, problem.first_place);
    std::erase_if(varied, [&](const Setting& setting) {
      return std::ranges::any_of(sweep.fixed_settings(), [&](const Setting& fixed) {
        return fixed.name == setting.name && fixed.value.json == setting.value.json;
      });
    });
    std::string text = phrase::assignments(varied);
    if (problem.tracking_errors.size() == 1) {
      const theory::Tracking tracking(rule, sweep.run(problem.first_place).problem.drift);
      const auto [step, error] = tracking.best_step(problem.tracking_errors.begin()->first);
      if (!std::isnan(error))
        text += fmt::format("; the best step is {:.3g}, with a tracking error of {:.3g}", step, error);
    }
    out.print(row, rule.stable() ? "stable" : "NOT stable", rule.exists() ? decimal(rule.eigenvalues().back()) : "-",
              rule.stable() ? fmt::format("{:.3g}", rule.step_limit()) : "-", problem.cells,
              problem.cells - problem.flagged.cells[static_cast<std::size_t>(Flag::none)], text);
  }
  const auto unstable = std::ranges::count_if(problems, [](const DistinctProblem& problem) {
    return problem.flagged.cells[static_cast<std::size_t>(Flag::unstable)] > 0;
  });
  out.print(
      "\n{}{}; separation is stable in {}. For their equilibria, narrow them to {} with --where, or use --json.\n",
      problems.size() > most_problem_lines ? fmt::format("These are the first {} of ", most_problem_lines) : "",
      counted(std::ssize(problems), "problem"), phrase::count(std::ssize(problems) - unstable), most_problems_in_full);
}

}  // namespace

void write_theory_text(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out) {
  if (problems.size() <= most_problems_in_full) {
    write_problems_in_full(sweep, problems, out);
  } else {
    write_problem_lines(sweep, problems, out);
  }
  for (Place place = 0; place < sweep.place_count(); ++place) {
    if (sweep.excluded(place) || theory_describes(sweep.run(place))) continue;
    return out.print("\nSome runs are left out, since {}.\n", beyond_theory(sweep.run(place)));
  }
}

}  // namespace icasweep
