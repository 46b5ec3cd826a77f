#include "experiments/results/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "experiments/results/results_writer.hpp"
#include "experiments/results/writer_table.hpp"
#include "icasweep/error.hpp"

namespace icasweep::layout {
namespace {

struct Dimension {
  std::string name;
  std::int64_t size;
};

std::vector<Dimension> slot_dimensions(const Sweep& sweep, Dimension trials) {
  std::vector<Dimension> dimensions{std::move(trials), {"solver", sweep.solver_count()}};
  for (const Axis& axis : sweep.axes()) dimensions.push_back({axis.name, std::ssize(axis.values)});
  return dimensions;
}

std::vector<Dimension> trace_dimensions(const Sweep& sweep, const Trace& trace) {
  std::vector<Dimension> dimensions = slot_dimensions(sweep, {trace.name + "_trial", trace.trials});
  if (!trace.only_final) dimensions.push_back({"checkpoint", trace.checkpoints});
  if (!trace.measure)
    dimensions.insert(dimensions.end(), {{"row", sweep.max_dimension()}, {"column", sweep.max_dimension()}});
  return dimensions;
}

// Calls `visit(T{}, name, meaning, dimensions)` for each variable with a trial dimension, T being its element.
template <class Visitor>
void for_each_variable(const Sweep& sweep, const std::vector<Measure>& measures, const Visitor& visit) {
  const std::vector<Dimension> of_results = slot_dimensions(sweep, {"trial", sweep.trials()});
  visit(std::uint8_t{}, status, "outcome of the trial", of_results);
  for (const Measure& measure : measures) {
    const char* when = measure.name.starts_with("final_") ? ", at the end" : "";
    visit(double{}, std::string(measure.name), std::string(measure.meaning) + when, of_results);
  }
  for (const Trace& trace : sweep.traces())
    visit(float{}, trace.name, std::string(trace.meaning), trace_dimensions(sweep, trace));
}

template <class Visitor>
void for_each_variable(const Sweep& sweep, const Visitor& visit) {
  for_each_variable(sweep, measures_of(sweep.judge()), visit);
}

// Calls `use` with the values as NumPy would hold them: whole numbers, else numbers, else labels.
template <class Use>
void with_values(const Coordinate& coordinate, const Use& use) {
  std::vector<std::string> labels;
  std::vector<double> numbers;
  for (const Value& value : coordinate.values) {
    labels.push_back(value.label);
    numbers.push_back(value.number.value_or(0));
  }
  const auto is_whole = [](double number) { return number == std::trunc(number) && std::abs(number) < 0x1p53; };
  if (!coordinate.numeric()) {
    use(labels);
  } else if (std::all_of(numbers.begin(), numbers.end(), is_whole)) {
    use(std::vector<std::int64_t>(numbers.begin(), numbers.end()));
  } else {
    use(numbers);
  }
}

void define_axis(LabelledWriter& file, const Axis& axis) {
  with_values(axis, [&](const auto& values) { file.add_coordinate(axis.name, values); });
  for (const Coordinate& member : axis.members)
    with_values(member, [&](const auto& values) { file.add_values(member.name, {axis.name}, values); });
}

void define_coordinates(LabelledWriter& file, const Sweep& sweep) {
  file.add_index("trial", sweep.trials());
  define_axis(file, {sweep.solvers(), {}});
  for (const Axis& axis : sweep.axes()) define_axis(file, axis);
  for (const Trace& trace : sweep.traces()) file.add_index(trace.name + "_trial", trace.trials);
  const TraceOptions& traces = sweep.trace_options();
  if (traces.ici_trials > 0 || traces.unmixing_trials > 0) {
    file.add_coordinate("checkpoint", traces.checkpoints);
    file.set_attribute("checkpoint", "long_name", "updates made");
  }
  if (traces.unmixing_trials > 0 || traces.final_unmixing_trials > 0) {
    file.add_index("row", sweep.max_dimension());
    file.add_index("column", sweep.max_dimension());
  }
}

std::vector<std::pair<std::string, Attribute>> attributes_of(const Sweep& sweep, const Fingerprints& fingerprints) {
  std::vector<std::pair<std::string, Attribute>> attributes{
      {version_attribute, format_version}, {"title", sweep.name()}, {"seed", sweep.seed()}};
  for (const auto& [name, value, role] : sweep.fixed_settings()) {
    if (role == Role::judging && !value.number && !value.named) continue;  // the default threshold
    if (sweep.is_own(name)) continue;
    attributes.emplace_back(name, value.number ? Attribute(*value.number) : Attribute(value.label));
    if (value.number && (name == "iterations" || name == "samples"))
      attributes.back().second = static_cast<std::int64_t>(*value.number);
  }
  std::string lines;
  for (const auto& [path, digest] : fingerprints) lines += fmt::format("{} {}\n", digest, path);
  attributes.emplace_back(fingerprint_attribute, lines);
  attributes.emplace_back(sweep_attribute, sweep.resolved_json());
  return attributes;
}

// Other values are only another spelling, by the user or by another release.
template <class T>
bool is_reordered(const LabelledReader& file, const std::string& name, std::vector<T> values) {
  if (!file.contains(name)) return false;
  std::vector<T> stored;
  if constexpr (Element<T>) {
    stored = file.read_all<T>(name);
  } else {
    stored = file.read_strings(name);
  }
  if (stored == values) return false;
  std::sort(stored.begin(), stored.end());
  std::sort(values.begin(), values.end());
  return stored == values;
}

std::vector<std::string> member_names(const Sweep& sweep) {
  std::vector<std::string> found;
  for (const Axis& axis : sweep.axes()) {
    for (const Coordinate& member : axis.members) found.push_back(member.name);
  }
  return found;
}

}  // namespace

void copy_padded(const float* from, std::int64_t from_order, float* to, std::int64_t to_order, std::int64_t matrices) {
  if (from_order == to_order) {
    std::copy_n(from, matrices * from_order * from_order, to);
    return;
  }
  const std::int64_t shared = std::min(from_order, to_order);
  for (std::int64_t matrix = 0; matrix < matrices; ++matrix) {
    for (std::int64_t row = 0; row < shared; ++row) {
      std::copy_n(from + (matrix * from_order + row) * from_order, shared, to + (matrix * to_order + row) * to_order);
    }
  }
}

ResultCounts count_statuses(const Sweep& sweep, std::int64_t trials,
                            const std::function<void(std::int64_t, std::span<Status>)>& fill) {
  constexpr std::int64_t slab_slots = 1 << 18;
  const std::int64_t cells = sweep.cell_count(), slots = trials * sweep.place_count();
  ResultCounts counts{decltype(counts.by_solver)(sweep.solver_count()), trials};
  std::vector<Status> slab;
  auto of_solver = counts.by_solver.begin();
  for (std::int64_t first = 0, cell = 0; first < slots; first += slab_slots) {
    slab.resize(std::min(slab_slots, slots - first));
    fill(first, slab);
    if (const auto gap = std::find(slab.begin(), slab.end(), Status::pending); gap != slab.end()) {
      counts.complete_trials = std::min(counts.complete_trials, (first + (gap - slab.begin())) / sweep.place_count());
    }
    for (const Status value : slab) {
      ++(*of_solver)[static_cast<int>(value)];
      if (++cell < cells) continue;
      cell = 0;
      if (++of_solver == counts.by_solver.end()) of_solver = counts.by_solver.begin();
    }
  }
  return counts;
}

void define(LabelledWriter& file, const Sweep& sweep, const Fingerprints& fingerprints) {
  for (const auto& [name, value] : attributes_of(sweep, fingerprints)) file.set_attribute(whole_file, name, value);
  define_coordinates(file, sweep);
  const std::string members = fmt::format("{}", fmt::join(member_names(sweep), " "));
  const auto add = [&]<class T>(T, const std::string& name, const std::string& meaning, const auto& dimensions) {
    std::vector<std::string> along(dimensions.size());
    std::ranges::transform(dimensions, along.begin(), &Dimension::name);
    file.add_variable<T>(name, along, meaning);
    if (!members.empty()) file.set_attribute(name, "coordinates", members);  // CF's auxiliary coordinates
  };
  for_each_variable(sweep, add);
  std::vector<std::uint8_t> codes(status_names.size());
  std::iota(codes.begin(), codes.end(), 0);
  file.set_attribute(status, "flag_values", codes);
  file.set_attribute(status, "flag_meanings", fmt::format("{}", fmt::join(status_names, " ")));
}

FileKind contents(const Sweep& sweep) {
  FileKind found{kind, {"checkpoint"}, writer_table::contents()};
  std::set<std::string> taken{"trial",
                              "solver",
                              "checkpoint",
                              "row",
                              "column",
                              writer_table::group,
                              "@" + shard_attribute,
                              status + "@flag_values",
                              status + "@flag_meanings"};
  for_each_variable(sweep, [&](auto, const std::string& name, const std::string&, const auto& dimensions) {
    found.described.push_back(name);
    taken.insert({name, name + "@coordinates", dimensions.front().name});
  });
  for (const auto& [name, value] : attributes_of(sweep, {})) taken.insert("@" + name);
  for (const std::string& member : member_names(sweep)) taken.insert(member);
  for (const Axis& axis : sweep.axes()) {
    const bool usable = !axis.name.empty() && axis.name != "." && !axis.name.contains('/');
    if (!usable || !taken.insert(axis.name).second) {
      throw InputError(fmt::format("grid.{}: a results file cannot have an axis of this name; rename it", axis.name));
    }
  }
  found.others.insert(found.others.end(), taken.begin(), taken.end());
  return found;
}

std::optional<std::string> reordered_axis(const LabelledReader& file, const Sweep& sweep) {
  for (const GridParameter& axis : sweep.grid_parameters(true)) {
    bool reordered = false;
    with_values(*axis.coordinate, [&](const auto& values) { reordered = is_reordered(file, axis.name(), values); });
    if (reordered && !axis.is_member) return axis.name();
  }
  return std::nullopt;
}

bool has_shapes(const LabelledReader& file, const Sweep& sweep, const std::vector<Measure>& measures) {
  bool all = true;
  for_each_variable(sweep, measures, [&](auto, const std::string& name, const std::string&, const auto& dimensions) {
    all = all && file.contains(name) && std::ranges::equal(file.shape(name), dimensions, {}, {}, &Dimension::size);
  });
  return all;
}

bool has_plain_arrays(const LabelledReader& file, const Sweep& sweep) {
  bool all = writer_table::has_plain_arrays(file);
  for_each_variable(sweep, [&]<class T>(T, const std::string& name, const std::string&, const auto&) {
    all = all && file.offset<T>(name).has_value();
  });
  return all;
}

}  // namespace icasweep::layout

std::int64_t icasweep::forecast_file_size(const Sweep& sweep) {
  // HDF5's own records, as measured. Its heap of strings grows in steps, so these are right to a few kilobytes.
  constexpr double bytes_per_file = 13000;
  constexpr double bytes_per_coordinate = 500;
  constexpr double bytes_per_variable = 700;
  constexpr double bytes_per_attachment = 70;
  constexpr double bytes_per_string = 36;

  // Summed in floating point, where an absurd sweep cannot overflow.
  double bytes = bytes_per_file + writer_table::bytes() + sweep.resolved_json().size();
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    bytes += bytes_per_coordinate;
    const bool numeric = parameter.coordinate->numeric();
    for (const Value& value : parameter.coordinate->values)
      bytes += numeric ? 8 : bytes_per_string + value.label.size();
  }
  bytes += 8.0 * sweep.trials();
  for (const Trace& trace : sweep.traces()) {
    bytes += 2 * bytes_per_coordinate + 8.0 * trace.trials + 4.0 * trace.checkpoints;
  }
  layout::for_each_variable(sweep, [&](auto element, const std::string&, const std::string&, const auto& dimensions) {
    double array_bytes = sizeof element;
    for (const auto& dimension : dimensions) array_bytes *= dimension.size;
    bytes += array_bytes + bytes_per_variable + bytes_per_attachment * dimensions.size();
  });
  return static_cast<std::int64_t>(std::min(bytes, 0x1p62));
}
