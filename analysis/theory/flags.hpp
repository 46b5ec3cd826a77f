#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/sweep/sweep.hpp"
#include "solver/theory/separation.hpp"

// Runs that cannot be expected to settle, whatever their kicks. docs/theory.md gives the criteria.
namespace icasweep {

// Each rules out those after it, so a run has one at most. The last two come from trials, and only in a ranking.
enum class Flag : std::uint8_t { none, unstable, step_too_large, noise_floor, missed_source, late };
inline constexpr std::array<std::string_view, 6> flag_names{"none",        "unstable",      "step_too_large",
                                                            "noise_floor", "missed_source", "late"};

inline std::string_view name_of(Flag flag) { return flag_names[static_cast<int>(flag)]; }

// Sweeps on recordings have no flags, and say so with this clause.
inline constexpr std::string_view no_theory_on_data =
    "the theory assumes independent sources of known laws, and does not apply to recordings";

// Why such a run fails, as a clause with no capital or full stop. Empty for none.
std::string_view flag_reason(Flag flag);

struct RunFlag {
  Flag flag = Flag::none;
  // The mean ICI of a trial that has separated, at the step of the last iteration. Infinite if it cannot stay there.
  // Under drift it includes the lag, and is unknown where that is too large for the theory.
  double noise_floor = std::numeric_limits<double>::quiet_NaN();
};

// About a microsecond for a run, and a tenth of a millisecond for each distinct kurtosis. The theory describes infomax
// and its like on drawn sources, so no other run is flagged.
class RunFlagger {
 public:
  RunFlag operator()(const Run& run);

 private:
  theory::SeparationFinder find_separation_{theory::Accuracy::quick};
  theory::Model model_;
  theory::Separation separation_;
  std::tuple<double, std::int64_t, std::int64_t, std::optional<double>, double> last_asked_;
  RunFlag last_flag_;
};

// Why the theory says nothing of a run, as a clause; empty if it does.
std::string_view beyond_theory(const Run& run);
inline bool theory_describes(const Run& run) { return beyond_theory(run).empty(); }
// The step by which a run is flagged.
double last_step(const SolverOptions& options);

// Counts the cells in which some solver has each flag. Give it a cell's runs one after another.
struct FlagCounts {
  std::array<std::int64_t, flag_names.size()> cells{};
  std::array<std::int64_t, flag_names.size()> next_cell{};

  void add(Flag flag, std::int64_t cell);
  // A sentence for each flag that occurs: how many cells have it, why, and what to change.
  std::vector<std::string> notes() const;
};

}  // namespace icasweep
