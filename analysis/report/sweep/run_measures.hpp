#pragma once

#include "analysis/report/sweep/pairs.hpp"
#include "analysis/summary/columns.hpp"

namespace icasweep {

// The page has a way to print and to colour each.
enum class MeasureStyle : std::uint8_t { share, time, work, error, merit, agreement };
inline constexpr auto measure_style_names =
    std::to_array<std::string_view>({"share", "time", "work", "error", "merit", "agreement"});

// Something that the page can tabulate, map and explain of one solver: one of the summary's columns.
struct RunMeasure {
  std::string column;
  MeasureStyle kind = MeasureStyle::share;
  bool has_limits = false;  // whether the page has its interval too
};

// Those of which the chosen cells have values.
std::vector<RunMeasure> run_measures(const SweepSummary& summary);

// One of summary_columns() of a solver, on whichever side it stands.
class SideColumn {
 public:
  SideColumn(std::span<const Column> columns, const std::string& name) {
    for (const Column& column : columns) {
      if (column.side && column.name == name) sides_.at(*column.side) = column.read;
    }
  }

  double operator()(const PairSide& side) const { return sides_[side.index](*side.cell).get<double>(); }

 private:
  std::array<decltype(Column::read), 2> sides_;
};

}  // namespace icasweep
