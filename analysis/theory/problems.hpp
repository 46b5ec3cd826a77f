#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/theory/flags.hpp"
#include "experiments/storage/text_output.hpp"
#include "solver/theory/equilibria.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep {

// The runs that share their problem, score and rule, and so their equilibria.
struct DistinctProblem {
  Place first_place = 0;
  std::int64_t cells = 0;
  std::int64_t last_cell = -1;  // of those counted
  FlagCounts flagged;
  double lowest_floor = HUGE_VAL;  // of ICI's noise floors, where they are finite
  double highest_floor = 0;
  // Under drift, the mean ICI at each batch size and step; not finite where the solver cannot follow closely.
  std::map<std::int64_t, std::map<double, double>> tracking_errors;
};

// Of the cells that meet the conditions of --where, in the order of their first cells.
std::vector<DistinctProblem> distinct_problems(const Sweep& sweep, const std::vector<std::string>& conditions);

// The values of the parameters that make a run's problem.
std::vector<Setting> problem_settings(const Sweep& sweep, Place place);

// An equilibrium in the user's terms.
struct PlacedEquilibrium : theory::Equilibrium {
  int kind = 0;
  Eigen::MatrixXd w;  // W; or W A, if A is random
};

struct ProblemTheory {
  Run run;
  theory::Model model;
  bool random_mixing = false;
  theory::Separation plain;
  theory::Separation white;
  // All of each kind for two sources. For more, the copy of each kind that is nearest the start.
  std::vector<PlacedEquilibrium> equilibria;
  bool complete = false;
  // J(θ) from 0 to 90 degrees, for two sources under whiteness.
  std::vector<double> degrees;
  std::vector<double> contrasts;

  const theory::Separation& separation() const { return model.whiteness ? white : plain; }
  theory::Tracking tracking() const { return {separation(), run.problem.drift}; }
  // λ, for the source at its own variance.
  double scale(const theory::Separation& rule, int source) const {
    return rule.outputs[source].scale / std::sqrt(run.problem.variance_of(source));
  }
};

// Searches once for problems that differ only in their mixing or variances.
class TheoryFinder {
 public:
  explicit TheoryFinder(Sweep sweep) : sweep_(std::move(sweep)) {}

  ProblemTheory operator()(Place place);

 private:
  struct Findings {
    theory::Equilibria equilibria;
    std::vector<double> contrasts;
  };

  Sweep sweep_;
  theory::SeparationFinder find_separation_;
  std::map<theory::Model, Findings> findings_;
};

// What `icasweep theory` prints.
void write_theory_text(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out);
void write_theory_json(const Sweep& sweep, std::span<const DistinctProblem> problems, TextOutput& out);

}  // namespace icasweep
