#pragma once

#include <set>
#include <vector>

#include "experiments/sweep/parameters.hpp"

namespace icasweep {

// The values that one parameter takes: one for each point of its axis, or a single one. None if they had a fault.
struct Variation {
  std::optional<std::size_t> axis;
  std::vector<Choice> choices;
  std::vector<std::optional<Choice>> own{};  // [solver]: what it gives itself in place of those
  bool given = false;                        // in `fixed` or on an axis
  bool hidden = false;                       // its one choice plays no part, or is implied by recordings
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

  const Variation& variation(std::string_view parameter) const;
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
Grid read_grid(const Node& sweep, std::vector<Parameter> table, Reading& reading);

// Reads a sweep's `record` into data.traces, and writes the defaults that it chose into the document. Needs the
// trials and the grid. Throws a Fault if the results and traces would be too large.
void read_record(const Node& record, Sweep::Data& data, Faults& faults);
SweepJson record_schema();

// Reads a sweep's `exclude`, and gives for each cell whether it is left out. If any fault has been found so far, the
// formulas are only checked.
std::vector<std::uint8_t> read_exclusions(const Node& node, const Grid& grid, Reading& reading);
SweepJson exclusions_schema();

}  // namespace icasweep
