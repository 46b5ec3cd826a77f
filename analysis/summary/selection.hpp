#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/sweep_summary.hpp"

namespace icasweep {

// The part of a grid that meets the conditions of --where: some of the values of each axis, and some solvers.
class Selection {
 public:
  // A condition is NAME=VALUE[,VALUE...], the same with !=, or a comparison by <, <=, > or >= with a number.
  // Throws InputError for a condition that names nothing in the sweep, or that leaves nothing of it.
  Selection(const Sweep& sweep, const std::vector<std::string>& conditions, bool only_challengers = false);

  bool contains(Place place) const;  // never an excluded one
  bool has_cell(std::int64_t cell) const { return contains(sweep_.place(cell, static_cast<int>(solvers().front()))); }
  // The indices of the chosen values of an axis, ascending. The solvers are one more axis, after the grid's.
  const std::vector<std::size_t>& along(std::size_t axis) const { return chosen_[axis]; }

  const std::vector<std::size_t>& solvers() const { return chosen_.back(); }
  std::vector<std::int64_t> cells() const;  // ascending, and never none

  // Throws InputError, which says why, unless the cell of --cell is among these.
  void require_cell(std::int64_t cell) const;

  // Drops every second value of the longest axis, keeping the given place.
  void thin(Place kept);

 private:
  Sweep sweep_;
  std::vector<GridParameter> axes_;
  std::vector<std::vector<std::size_t>> chosen_;
};

}  // namespace icasweep
