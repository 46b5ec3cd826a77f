#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/sweep_summary.hpp"

// Which parameters matter most: Sobol's indices, with one observation for each cell and challenger.
namespace icasweep {

struct Observation {
  Place place;
  double outcome;
};

struct Effect {
  std::string parameter;
  // The shares of the variance between cells that it causes by itself, and together with the other parameters.
  double own_share = 0;
  double total_share = 0;
  // Its values, or ranges of them if there are many, and the mean outcome at each.
  std::vector<std::string> levels;
  std::vector<double> means;
};

// The largest total share first. Empty if the outcome is the same in every cell.
// In logarithms, the means are geometric.
std::vector<Effect> main_effects(const Sweep& sweep, std::vector<Observation> observations, bool in_logarithms);
// On the logarithm of the speed-up. A bound stands at the bound, and a cell with no speed-up is left out.
std::vector<Effect> effects_on_speed_up(const Sweep& sweep, const CellList& cells);

}  // namespace icasweep
