#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/recordings/sweep_samples.hpp"
#include "icasweep/tile.hpp"

namespace icasweep {

// A parameter's value, as people and programs see it.
struct Value {
  std::string label;             // short and readable; distinct along an axis
  std::optional<double> number;  // if the value is one number, and the user has not named it
  std::string json;              // canonical: equal values have equal text, however they were spelt or named
  bool named = false;
};

// The values that one name takes along an axis.
struct Coordinate {
  std::string name;
  std::vector<Value> values;
  std::optional<Role> role{};  // if it is a parameter

  bool numeric() const;
};

// One dimension of the grid. Where several parameters move together (a zip or a design), `members` lists them.
struct Axis : Coordinate {
  std::vector<Coordinate> members;
};

struct Setting {
  std::string name;
  Value value;
  Role role = Role::problem;
};

// Where one solver's trials of one cell are kept: solver × cells + cell. So a cell's number is its baseline's place.
using Place = std::int64_t;

// An axis, one of the parameters that move along it, or the solvers. Valid while its sweep lives.
struct GridParameter {
  const Coordinate* coordinate = nullptr;
  std::size_t axis = 0;
  bool is_member = false;
  std::int64_t stride = 1;  // places from one of its values to the next

  const std::string& name() const { return coordinate->name; }
  std::size_t size() const { return coordinate->values.size(); }
  std::size_t index_in(Place place) const { return place / stride % size(); }
  const Value& value_in(Place place) const { return coordinate->values[index_in(place)]; }
};

// Stands for the values of some parameters. Runs with equal keys, in any two sweeps of one seed, have equal results.
struct RunKey {
  std::array<std::uint64_t, 2> digest{};  // of all but the threshold
  double threshold = 0;                   // negative if it is a default that also bounds each output

  auto operator<=>(const RunKey&) const = default;
};

// The recordings of a sweep's `sources` or `observations`, and the samples made of them.
struct Dataset {
  std::vector<ChosenRecording> recordings;  // with absolute paths
  std::optional<int> components;
  std::vector<std::string> channels;
  std::string digest;
  // A sweep that was made of resolved JSON knows their shape but has no values, until Sweep::with_samples().
  std::shared_ptr<const SampleSet> samples;
  std::vector<std::string> notes;  // from reading the recordings

  bool observed() const { return samples->held_out > 0; }
  std::string key() const { return observed() ? "observations" : "sources"; }
  std::string label() const;  // the files' names
  void set_values(std::vector<float> values);
};

// What verdicts and rankings go by. Users call it the measure.
enum class Criterion : std::uint8_t { settled_at, time_to_recover, mean_ici };
inline constexpr std::array<std::string_view, 3> criterion_names{"settled_at", "time_to_recover", "mean_ici"};

// When a sweep's cells end before all its trials are done.
struct Stop {
  bool race = false;
  // How tight an interval must be, as a share of its estimate. In a race that is the winner's.
  double within = 0.025;

  bool operator==(const Stop&) const = default;
};

// A validated sweep. Cells are numbered in row-major order over the axes, and made on demand. Cheap to copy, and
// safe to share between threads.
class Sweep {
 public:
  const std::string& name() const;
  std::uint64_t seed() const;
  std::int64_t trials() const;
  // Nothing if each problem has the one that suits it.
  std::optional<Criterion> criterion() const;
  const std::optional<Stop>& stop() const;
  std::int64_t most_iterations() const;
  const std::set<int>& dimensions() const;
  int max_dimension() const { return *dimensions().rbegin(); }
  // They can run once they have their libraries, which load_sweep() gives them.
  const std::vector<std::shared_ptr<PlugIn>>& plug_ins() const;
  const TraceOptions& trace_options() const;
  std::vector<Trace> traces() const { return trace_options().traces(judge()); }
  // Whether `record` gives this key. The defaults depend on the sweep's size.
  bool record_gives(const std::string& key) const;
  const std::optional<Dataset>& dataset() const;
  Judge judge() const { return dataset() ? dataset()->samples->judge() : Judge::known_sources; }
  Sweep with_samples(std::vector<float> values) const;
  // The same sweep with another default for a parameter, given as JSON.
  Sweep with_default(const std::string& parameter, const std::string& json) const;

  const std::vector<Axis>& axes() const;
  std::int64_t cell_count() const;  // excluded cells too
  bool excluded(Place place) const;
  // The parameters that no axis varies, defaults included.
  const std::vector<Setting>& fixed_settings() const;
  // Each axis, followed by its members. The solvers may come last, as one more axis.
  std::vector<GridParameter> grid_parameters(bool with_solvers = false) const;
  // Such as "step_size=0.001, batch_size=10".
  std::string describe_cell(Place place) const;
  // Such as "the solver adam in the cell (step_size=0.001)".
  std::string describe_place(Place place) const;
  // Such as "1,000 trials of 20,000 iterations".
  std::string describe_trials() const;

  // The first is the baseline. Unless the sweep names them, they are "unperturbed" and "perturbed".
  const Coordinate& solvers() const;
  bool names_solvers() const;
  int solver_count() const { return static_cast<int>(solvers().values.size()); }
  std::int64_t place_count() const { return solver_count() * cell_count(); }
  Place place(std::int64_t cell, int solver) const { return solver * cell_count() + cell; }
  std::int64_t cell_of(Place place) const { return place % cell_count(); }
  int solver_of(Place place) const { return static_cast<int>(place / cell_count()); }
  const std::string& solver_name(Place place) const { return solvers().values[solver_of(place)].label; }

  Run run(Place place) const;
  // The parameters on which that run depends.
  std::vector<Setting> settings(Place place) const;
  // Those that its solver gives itself, even if only other cells have an algorithm that uses them.
  std::vector<Setting> own_settings(Place place) const;
  // Whether this parameter is in `fixed` or on an axis.
  bool gives(std::string_view parameter) const;
  // Whether some solver gives itself this parameter.
  bool is_own(const std::string& parameter) const;
  // Whether budgets are given in samples, and not in iterations.
  bool counts_samples() const;
  std::int64_t batch_size(Place place) const;
  // Whether its work is more than the samples that it has seen.
  bool rereads_samples(Place place) const;
  // The samples that a trial may use.
  std::int64_t budget(Place place) const;
  RunKey run_key(Place place) const;
  // Equal for the runs that can be ranked together: those of one problem, start, budget and threshold.
  RunKey contest_key(Place place) const;
  // Of the problem's parameters alone.
  RunKey problem_key(Place place) const;
  // Every place that is not excluded, in the order of the run keys.
  std::vector<std::pair<RunKey, Place>> places_by_key() const;

  // The whole sweep as JSON that needs no file; parse_sweep() makes the same sweep of it, on any host, but for the
  // values of recorded samples.
  const std::string& resolved_json() const;

  // The least sweep that has all the runs of these. Throws InputError if there is none.
  static Sweep union_of(std::span<const Sweep> sweeps);

  struct Data;
  explicit Sweep(std::shared_ptr<const Data> data);

 private:
  std::shared_ptr<const Data> data_;
};

// These throw an InputError that lists every fault. `overrides` are the `key=value` texts of --set. The first two
// compile plug-ins, so give them no text that came out of a results file.
Sweep load_sweep(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
// The same, for the text that such a file would have.
Sweep load_sweep_text(std::string_view text, const std::filesystem::path& file,
                      const std::vector<std::string>& overrides = {});
// Compiles nothing. `origin` stands for the text in messages, and files that the text names are found beside it.
Sweep parse_sweep(std::string_view json, const std::filesystem::path& origin = "sweep",
                  const std::vector<std::string>& overrides = {});

// A sweep that was made of resolved JSON, with its samples: those frozen beside `origin`, or else its recordings'.
Sweep load_samples(const Sweep& sweep, const std::filesystem::path& origin);

// The JSON Schema of sweep files.
std::string sweep_schema();

// A small sweep that runs as it is, with comments that show every parameter and every kind of axis.
std::string starter_sweep();

// Throws InputError if the file holds anything, or cannot be made.
void write_starter(const std::filesystem::path& file, std::string_view text);

}  // namespace icasweep
