#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/ranking.hpp"
#include "analysis/summary/selection.hpp"
#include "experiments/storage/text_output.hpp"

namespace icasweep {

// Which cells to list. Verdicts always allow for all the cells of the sweep.
struct SummaryOptions {
  std::vector<std::string> where;
  std::optional<std::int64_t> cell;
  std::string verdict;
  std::string sort;  // a column; empty for the grid's order
  bool reverse = false;
  std::optional<std::int64_t> top;
  std::string measure;   // a criterion, in place of the sweep's
  int curve_points = 0;  // at most, in each solver's curve
  // Saves time and memory if the details of few cells will be visited, or of none.
  bool needs_few_details = false;

  bool ranks() const { return !sort.empty() || reverse || top; }
};

struct Finding {
  std::string text;
  const CellSummary* cell = nullptr;  // the one that it speaks of, if any

  std::string with_place(const Sweep& sweep) const;
};

// What some cells show, in whole sentences. Their number does not grow with the cells.
struct Findings {
  std::string headline;
  std::vector<Finding> details;
  std::vector<std::string> cautions;
  // On observations: the best run, and the shell commands that separate the recording with its parameters.
  std::optional<Place> best;
  std::vector<std::string> commands;
};

// All that is known of a sweep. Its parts point into `all`, so it can be moved but not copied.
struct SweepSummary {
  SweepSummary(const ResultsReader& results, const SummaryOptions& options = {});
  SweepSummary(SweepSummary&&) = default;

  Sweep sweep;
  Selection selection;
  std::optional<Criterion> criterion;  // unless each cell has the one that suits it
  // Every challenger in every cell. The chosen ones have details if curves were asked for, and on observations.
  std::vector<CellSummary> all;
  CellList chosen;              // by `where` and `cell`; the ranking and the findings are of these
  CellList listed;              // and by `verdict`, in the order and number asked for
  std::vector<Winner> winners;  // of its races, if it has any
  std::vector<Rank> ranking;
  Findings findings;

  // Visits some of the chosen cells, with their details. Those that were not kept are worked out from the file again.
  void visit_in_detail(const ResultsReader& results, const CellList& cells,
                       const std::function<void(const CellSummary&)>& visit) const;

  bool is_race() const { return sweep.stop() && sweep.stop()->race; }
  // Whether some solver's work is more than its samples, so that both are to be shown.
  bool shows_work() const {
    return std::ranges::any_of(chosen, [](const CellSummary* cell) {
      return cell->criterion == Criterion::settled_at &&
             (cell->baseline().rereads_samples || cell->challenger().rereads_samples);
    });
  }
};

std::vector<std::string> cautions_on(const ResultsReader& results, const SweepSummary& summary);
Findings find_findings(const ResultsReader& results, const SweepSummary& summary);

struct TextStyle {
  bool full = false;       // every statistic of each cell, in place of one line; a single cell is always shown so
  bool all = false;        // however long the list
  bool own_order = false;  // a long list keeps its start, not its extremes
};
void write_summary_text(const ResultsReader& results, const SweepSummary& summary, TextStyle style, TextOutput& out);
void write_summary_csv(const ResultsReader& results, const SweepSummary& summary, TextOutput& out);
void write_summary_json(const ResultsReader& results, const SweepSummary& summary, TextOutput& out);

// The few lines that end a run. The cost is bounded: of a large sweep it reads only a part, and says so.
std::string brief_summary(const ResultsReader& results);

// A CSV with one row for each finished trial of each solver in each cell, in the order of the results file. Writing
// gives the number of rows that were left out as pending.
std::string trials_csv_header(const Sweep& sweep);
std::int64_t write_trials_csv(const ResultsReader& results, const Selection& selection, TextOutput& out);

}  // namespace icasweep
