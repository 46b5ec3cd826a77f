#include "experiments/results/results_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "experiments/results/format_1.hpp"
#include "experiments/results/layout.hpp"
#include "experiments/results/writer_table.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// Those of the sweep's measures that the file has a variable for.
std::vector<Measure> variables_of(const Sweep& sweep, double version) {
  std::vector<Measure> measures = measures_of(sweep.judge());
  std::erase_if(measures, [&](const Measure& measure) { return measure.since_format > version; });
  return measures;
}

Sweep stored_sweep(const LabelledReader& file, const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& reason) {
    return InputError(fmt::format("{} {}", path.string(), reason));
  };
  if (const std::string kind = file.kind(); kind != layout::kind) {
    throw refusal(kind.empty() ? "is an HDF5 file, but not a results file of icasweep"
                               : fmt::format("is a {} file, not the results of a sweep", kind));
  }
  const std::optional<double> version = file.number_attribute(whole_file, layout::version_attribute);
  if (version > layout::format_version) {
    throw refusal(fmt::format("has format version {}, which is newer than this build's {}; use a newer icasweep",
                              *version, layout::format_version));
  }
  const std::optional<std::string> json = file.text_attribute(whole_file, layout::sweep_attribute);
  if (!(version >= 1) || !json) throw refusal("is damaged: it lacks its format version or its sweep");
  Sweep sweep = [&] {
    try {
      const Sweep parsed = parse_sweep(*json, path);
      return version == 1 ? format_1::stored_sweep(parsed) : parsed;
    } catch (const InputError& error) {
      throw refusal(fmt::format("is damaged, or newer than this build: its sweep cannot be read\n{}", error.what()));
    }
  }();
  if (!layout::has_shapes(file, sweep, variables_of(sweep, *version))) {
    throw refusal("has been cut down or changed: its variables do not match the sweep that it holds");
  }
  if (const std::optional<std::string> axis = layout::reordered_axis(file, sweep)) {
    throw refusal(fmt::format("has been changed: its {} is in another order than in the sweep that it holds", *axis));
  }
  return sweep;
}

Status known_status(std::uint8_t code, const std::filesystem::path& path) {
  if (code < status_names.size()) return Status{code};
  throw InputError(fmt::format("{} is damaged: it holds a status that has no meaning", path.string()));
}

}  // namespace

std::int64_t ResultCounts::with(Status status) const {
  std::int64_t total = 0;
  for (const auto& counts : by_solver) total += counts[static_cast<int>(status)];
  return total;
}

std::filesystem::path job_folder(const std::filesystem::path& results) { return results.string() + ".job"; }

std::vector<std::filesystem::path> latest_files(const std::filesystem::path& results) {
  namespace fs = std::filesystem;
  std::error_code missing;
  std::vector<fs::path> latest{results};
  fs::file_time_type newest = fs::last_write_time(results, missing);
  for (const fs::path& folder : fs::directory_iterator(job_folder(follow_links(results)), missing)) {
    std::vector<fs::path> shards;
    const fs::file_time_type before = newest;
    for (const fs::path& file : fs::directory_iterator(folder, missing)) {
      if (file.extension() == ".h5") newest = std::max(newest, fs::last_write_time(shards.emplace_back(file), missing));
    }
    if (newest > before) latest = shards;
  }
  std::ranges::sort(latest);
  return latest;
}

ResultsReader::ResultsReader(std::span<const std::filesystem::path> shards) : ResultsReader(shards.front()) {
  for (const std::filesystem::path& shard : shards.subspan(1)) {
    if (other_shards_.emplace_back(shard).sweep_.resolved_json() != sweep_.resolved_json())
      throw InputError(fmt::format("{} and {} are not shards of one sweep", path_.string(), shard.string()));
  }
}

ResultsReader::ResultsReader(const std::filesystem::path& file)
    : path_(file),
      variables_(file),
      sweep_(stored_sweep(variables_, file)),
      version_(static_cast<int>(variables_.number_attribute(whole_file, layout::version_attribute).value())) {}

std::string ResultsReader::shard() const {
  return other_shards_.empty() ? variables_.text_attribute(whole_file, layout::shard_attribute).value_or("") : "";
}

Fingerprints ResultsReader::fingerprints() const {
  std::istringstream lines(variables_.text_attribute(whole_file, layout::fingerprint_attribute).value_or(""));
  Fingerprints stored;
  for (std::string digest, path; lines >> digest && std::getline(lines >> std::ws, path);) stored[path] = digest;
  return stored;
}

bool ResultsReader::has_current_format() const { return version_ == layout::format_version; }

Sweep ResultsReader::runnable_sweep() const {
  return sweep_.dataset() ? load_samples(sweep_, job_folder(path_) / "sweep") : sweep_;
}

std::vector<WriterRecord> ResultsReader::writers() const {
  std::vector<WriterRecord> all = writer_table::read(variables_);
  for (const ResultsReader& shard : other_shards_) std::ranges::copy(shard.writers(), std::back_inserter(all));
  return all;
}

std::string ResultsReader::why_other_numbers(const Fingerprints& fingerprints, bool only_some) const {
  const std::string stored = variables_.text_attribute(whole_file, layout::fingerprint_attribute).value_or("");
  if (version_ == 1 && stored == format_1::released_fingerprint) return format_1::what_differs(sweep_);
  const Fingerprints lines = this->fingerprints();
  for (const auto& [path, digest] : lines) {
    const auto own = fingerprints.find(path);
    if (own == fingerprints.end() ? only_some : own->second == digest) continue;
    return fmt::format("its fingerprint for \"{}\" is {}, and this build's is {}", path, digest,
                       own == fingerprints.end() ? "unknown" : own->second);
  }
  return lines.empty() ? fmt::format("its fingerprint is \"{}\", which this build does not know", stored) : "";
}

std::vector<std::string> ResultsReader::cautions() const {
  const std::string difference = version_ == 1 ? format_1::what_differs(sweep_) : "";
  if (difference.empty()) return {};
  return {fmt::format("An older icasweep wrote this file, and {}. Run the sweep into a new file.", difference)};
}

Run ResultsReader::stored_run(const Sweep& runnable, Place place) const {
  return version_ == 1 ? format_1::stored_run(runnable.run(place)) : runnable.run(place);
}

std::vector<Measure> ResultsReader::stored_measures() const { return variables_of(sweep_, version_); }

// The block has a piece in each row, a row being one trial of one solver. Short gaps between pieces are read through,
// since a system call costs as much as copying some kilobytes.
template <Element T>
std::vector<T> ResultsReader::read_block(const std::string& name, TrialRange trials, CellRange cells,
                                         std::int64_t width) const {
  constexpr std::int64_t short_gap = 4096 / sizeof(T);
  constexpr std::int64_t scratch_length = (256 << 10) / sizeof(T);
  if (trials.first < 0 || trials.end() > sweep_.trials() || cells.first < 0 ||
      cells.first + cells.count > sweep_.cell_count()) {
    throw std::out_of_range("a block lies outside the sweep");
  }
  const std::int64_t stride = sweep_.cell_count() * width;
  const std::int64_t piece = cells.count * width;
  const std::int64_t start = sweep_.solver_count() * trials.first * stride + cells.first * width;
  const std::int64_t rows = sweep_.solver_count() * trials.count;
  const std::int64_t at_once = piece == stride              ? rows
                               : stride - piece > short_gap ? 1
                                                            : std::max<std::int64_t>(1, scratch_length / stride);
  std::vector<T> block(rows * piece), scratch;
  for (std::int64_t row = 0; row < rows; row += at_once) {
    const std::int64_t count = std::min(at_once, rows - row);
    if (count == 1 || piece == stride) {
      variables_.read<T>(name, std::span(block).subspan(row * piece, count * piece), start + row * stride);
      continue;
    }
    scratch.resize((count - 1) * stride + piece);
    variables_.read<T>(name, scratch, start + row * stride);
    for (std::int64_t i = 0; i < count; ++i) std::copy_n(&scratch[i * stride], piece, &block[(row + i) * piece]);
  }
  return block;
}

template <class Take>
void ResultsReader::add_other_shards(TrialRange trials, CellRange cells, const Take& take) const {
  if (other_shards_.empty()) return;
  std::vector<std::uint8_t> known = read_block<std::uint8_t>(layout::status, trials, cells, 1);
  for (const ResultsReader& shard : other_shards_) {
    const std::vector<std::uint8_t> codes = shard.read_block<std::uint8_t>(layout::status, trials, cells, 1);
    std::vector<std::size_t> slots;
    for (std::size_t slot = 0; slot < codes.size(); ++slot) {
      if (has_result(Status{codes[slot]}) && !has_result(Status{known[slot]}))
        known[slots.emplace_back(slot)] = codes[slot];
    }
    if (!slots.empty()) take(shard, slots);
  }
}

// The status is read first, since a writer stores it last.
template <class ReadVariable>
void ResultsReader::read_results(std::span<TrialSummary> results, const ReadVariable& variable) const {
  const std::vector<std::uint8_t> codes = variable(std::uint8_t{}, layout::status);
  for (std::size_t slot = 0; slot < results.size(); ++slot) results[slot] = {known_status(codes[slot], path_)};
  for (const Measure& measure : measures_of(sweep_.judge())) {
    const bool stored = measure.since_format <= version_;
    const std::vector<double> values = stored ? variable(0.0, std::string(measure.name)) : std::vector<double>();
    for (std::size_t slot = 0; slot < results.size(); ++slot) {
      results[slot].*measure.field = stored && has_result(results[slot].status) ? values[slot] : std::nan("");
    }
  }
}

std::vector<TrialSummary> ResultsReader::read(TrialRange trials, CellRange cells) const {
  std::vector<TrialSummary> results(trials.count * sweep_.solver_count() * cells.count);
  read_results(results, [&]<class T>(T, const std::string& name) { return read_block<T>(name, trials, cells, 1); });
  for (std::int64_t slot = 0; version_ == 1 && slot < std::ssize(results); ++slot) {
    const auto solver = static_cast<int>(slot / cells.count % sweep_.solver_count());
    format_1::convert(results[slot], sweep_, sweep_.place(cells.first + slot % cells.count, solver));
  }
  add_other_shards(trials, cells, [&](const ResultsReader& shard, std::span<const std::size_t> slots) {
    const std::vector<TrialSummary> more = shard.read(trials, cells);
    for (const std::size_t slot : slots) results[slot] = more[slot];
  });
  return results;
}

void ResultsReader::read_slots(std::int64_t first, std::span<TrialSummary> results) const {
  read_results(results, [&]<class T>(T, const std::string& name) {
    std::vector<T> values(results.size());
    variables_.read<T>(name, values, first);
    return values;
  });
  for (std::int64_t slot = 0; version_ == 1 && slot < std::ssize(results); ++slot)
    format_1::convert(results[slot], sweep_, (first + slot) % sweep_.place_count());
}

ResultCounts ResultsReader::count(std::optional<std::int64_t> trials) const {
  std::vector<TrialSummary> results;
  return layout::count_statuses(
      sweep_, trials.value_or(sweep_.trials()), [&](std::int64_t first, std::span<Status> slab) {
        variables_.read(layout::status, layout::as_codes(slab), first);
        for (const std::uint8_t code : layout::as_codes(slab)) known_status(code, path_);
        for (const ResultsReader& shard : other_shards_) {
          std::vector<Status> more(slab.size());
          shard.variables_.read(layout::status, layout::as_codes(more), first);
          std::ranges::transform(slab, more, slab.begin(),
                                 [](Status own, Status other) { return has_result(other) ? other : own; });
        }
        if (version_ > 1) return;
        results.resize(slab.size());
        read_slots(first, results);
        std::ranges::transform(results, slab.begin(), &TrialSummary::status);
      });
}

std::vector<float> ResultsReader::read_trace(std::string_view name, CellRange cells, std::int64_t most_trials) const {
  for (const Trace& trace : sweep_.traces()) {
    if (trace.name != name) continue;
    const TrialRange trials{0, std::min(trace.trials, most_trials)};
    const std::int64_t width = trace.width(sweep_.max_dimension());
    const std::vector<std::uint8_t> codes = read_block<std::uint8_t>(layout::status, trials, cells, 1);
    std::vector<float> values = read_block<float>(trace.name, trials, cells, width);
    for (std::size_t slot = 0; slot < codes.size(); ++slot) {
      if (!has_result(Status{codes[slot]})) std::fill_n(&values[slot * width], width, std::nanf(""));
    }
    add_other_shards(trials, cells, [&](const ResultsReader& shard, std::span<const std::size_t> slots) {
      const std::vector<float> more = shard.read_trace(name, cells, most_trials);
      for (const std::size_t slot : slots) std::copy_n(&more[slot * width], width, &values[slot * width]);
    });
    return values;
  }
  return {};
}

}  // namespace icasweep
