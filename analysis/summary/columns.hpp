#pragma once

#include <functional>

#include "analysis/statistics/ranking.hpp"
#include "analysis/sweep_json.hpp"

namespace icasweep {

// One of the things that a summary says of each cell. The CSV, the JSON, the report and --sort all come from this list.
struct Column {
  std::optional<int> side;  // 0 for the baseline and 1 for the challenger; none if it is of the pair
  std::string name;
  std::function<Json(const CellSummary&)> read;
  bool smallest_first = false;

  // With "baseline_" or "challenger_" before it; or with the solver's name, if the sweep names none.
  std::string full_name(const Sweep& sweep) const;
};

// Those of the pair, then those of each solver.
std::vector<Column> summary_columns(const Sweep& sweep);

// The columns of the summary as one table, under their full names: the cell, its parameters, its solvers and the above.
// They are valid while the sweep lives.
std::vector<Column> table_columns(const Sweep& sweep);

// The names of a table's columns: `before`, the grid's parameters and `after`. A parameter whose name is taken gets the
// prefix "grid_".
std::vector<std::string> around_grid(const Sweep& sweep, std::vector<std::string> before,
                                     const std::vector<std::string>& after);

// One entry of the ranking.
Json rank_json(const Sweep& sweep, const Rank& rank);

// The column that --sort names. Throws InputError if there is none.
Column sort_column(const Sweep& sweep, const std::string& name);

// Ranks the cells by a column, with the unknown values last, and keeps the first `top`. A solver's own numbers depend
// on its budget, so by those each budget is ranked apart.
void sort_cells(const Sweep& sweep, CellList& cells, const std::string& column, bool reverse = false,
                std::optional<std::int64_t> top = {});

}  // namespace icasweep
