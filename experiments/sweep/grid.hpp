#pragma once

#include <set>
#include <vector>

#include "experiments/sweep/outline.hpp"

namespace icasweep {

// The values that one parameter takes: one for each point of its axis, or a single one. None if they had a fault.
struct Variation {
  std::optional<std::size_t> axis;
  std::vector<Choice> choices;
  std::vector<std::optional<Choice>> own{};  // [solver]: what it gives itself in place of those
  bool given = false;                        // in `fixed` or on an axis
  bool hidden = false;                       // its one choice plays no part, or is implied by recordings

  std::span<const Choice> of_solver(std::size_t solver) const {
    return own[solver] ? std::span(&*own[solver], 1) : std::span(choices);
  }
};

struct Grid {
  std::vector<Axis> axes;
  std::vector<Parameter> table;
  std::vector<Variation> variations;  // in its order
  std::vector<std::int64_t> strides;  // between neighbouring cells along each axis
  std::int64_t cell_count = 1;
  Coordinate solvers{"solver", {}};
  std::vector<bool> kicked;  // [solver]
  // The lengths of the runs: all of them if they are few, and in any case the shortest and the longest.
  std::set<std::int64_t> iterations;

  const Variation& variation(std::string_view parameter) const {
    return variations[*parameter_index(parameter, table)];
  }
  const Choice& cell_choice(const Variation& of, Place place) const {
    return of.choices[of.axis ? place / strides[*of.axis] % of.choices.size() : 0];
  }
  const Choice& choice(const Variation& of, Place place) const {
    const std::optional<Choice>& own = of.own[place / cell_count];
    return own ? *own : cell_choice(of, place);
  }
};

struct Sweep::Data {
  std::string name;
  std::uint64_t seed = 1;
  std::int64_t trials = 1000;
  std::optional<Criterion> criterion;
  std::optional<Stop> stop;
  std::optional<Dataset> dataset;
  Grid grid;
  bool names_solvers = false;
  std::set<int> dimensions;
  std::vector<std::shared_ptr<PlugIn>> plug_ins;
  std::vector<std::uint8_t> excluded;  // for each cell, or empty
  TraceOptions traces;
  std::vector<std::string> record_keys;
  std::vector<Setting> fixed_settings;
  std::string resolved_json;
};

// Reads a sweep's parameters and solvers, and writes the defaults into the document.
Grid read_grid(const Node& sweep, std::vector<Parameter> table, ParseContext& context);

// The steps of read_grid() once it has the variations, in their order.
// Hides the parameters that no run has, and notes those that are given but could have no effect.
void check_effects(const Outline& outline, Grid& grid, const ParseContext& context);
// Makes the axes, and numbers the cells.
void add_axes(const Outline& outline, Grid& grid, Faults& faults);
// Notes the values that do not suit the number of sources.
void check_dimensions(const Grid& grid, const ParseContext& context);

// A key of `record` that says for how many trials a trace is kept.
struct TracedTrials {
  const char* key;
  std::int64_t TraceOptions::* field;
  double usual;
  double most_bytes;  // that the default may take
  std::string_view doc;
};
inline constexpr TracedTrials traced_trial_counts[]{
    {"ici_trials", &TraceOptions::ici_trials, 100, 150e6,
     "For how many trials ICI, or the held-out measures, are kept."},
    {"unmixing_trials", &TraceOptions::unmixing_trials, 3, 50e6, "For how many trials W is kept."},
    {"final_unmixing_trials", &TraceOptions::final_unmixing_trials, 30, 200e6,
     "With observations: for how many trials the last W is kept, to measure their agreement."}};

// Reads a sweep's `record` into data.traces, and writes the defaults that it chose into the document. Needs the
// trials and the grid. Throws a Fault if the results and traces would be too large.
void read_record(const Node& record, Sweep::Data& data, Faults& faults);
SweepJson record_schema();

// Reads a sweep's `exclude`, and gives for each cell whether it is left out. If any fault has been found so far, the
// formulas are only checked.
std::vector<std::uint8_t> read_exclusions(const Node& node, const Grid& grid, ParseContext& context);
SweepJson exclusions_schema();

}  // namespace icasweep
