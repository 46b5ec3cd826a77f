#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiments/sweep/grid.hpp"
#include "icasweep/portable_math.hpp"

namespace icasweep {
namespace {

constexpr std::int64_t default_checkpoints = 80;

const Bounds checkpoint_count = Bounds::count(2, limits::checkpoints);
const Bounds traced_trials = Bounds::count(0, limits::trials);

SweepJson or_all_schema(std::vector<SweepJson> options, std::string_view description) {
  options.push_back({{"const", "all"}});
  return described(any_of_schema(options), description);
}

SweepJson record_object_schema() {
  const SweepJson listed = list_schema(Bounds::count(0, limits::iterations).schema(), 1, limits::json_values);
  SweepJson properties, defaults;
  properties["checkpoints"] = or_all_schema({checkpoint_count.schema(), listed},
                                            "When traces are kept: a number of log-spaced iterations, a list, or all.");
  for (const TracedTrials& count : traced_trial_counts) {
    properties[count.key] = or_all_schema({traced_trials.schema()}, count.doc);
    defaults[count.key] = traced_trials.schema();
  }
  properties["defaults"] =
      described(object_schema(defaults), "The counts to use where none is given. icasweep writes it.");
  return object_schema(properties);
}

// 0, 1, and on to the last iteration in equal ratios, as nearly as whole numbers allow. Results files depend on it.
std::vector<std::int64_t> log_spaced_checkpoints(std::int64_t count, std::int64_t iterations) {
  std::vector<std::int64_t> checkpoints{0};
  if (count > 2 && iterations > 1) checkpoints.push_back(1);
  for (auto left = count - std::ssize(checkpoints); left > 1 && checkpoints.back() + 1 < iterations; --left) {
    const auto previous = static_cast<double>(checkpoints.back());
    const double ratio = portable::pow(static_cast<double>(iterations) / previous, 1 / static_cast<double>(left));
    checkpoints.push_back(
        std::clamp<std::int64_t>(std::llround(previous * ratio), checkpoints.back() + 1, iterations - 1));
  }
  checkpoints.push_back(iterations);
  return checkpoints;
}

std::vector<std::int64_t> read_checkpoints(const Node& node, std::int64_t iterations, Faults& faults) {
  if (node.json.is_number()) return log_spaced_checkpoints(checkpoint_count.read_whole(node), iterations);
  std::vector<std::int64_t> checkpoints;
  if (node.json == "all") {
    if (iterations >= limits::checkpoints) {
      node.refuse(fmt::format("at most {} fit; give a number of checkpoints", limits::checkpoints));
    }
    checkpoints.resize(iterations + 1);
    std::iota(checkpoints.begin(), checkpoints.end(), 0);
    return checkpoints;
  }
  for (const Node& item : node.items(1, limits::json_values, R"(use a number, a list of iterations, or "all")")) {
    faults.attempt([&] {
      const std::int64_t checkpoint = Bounds::count(0, iterations).read_whole(item);
      if (!checkpoints.empty() && checkpoint <= checkpoints.back()) item.refuse("list them in ascending order");
      checkpoints.push_back(checkpoint);
    });
  }
  return checkpoints;
}

Judge judge_of(const Sweep::Data& data) { return data.dataset ? data.dataset->samples->judge() : Judge::known_sources; }

double place_count(const Sweep::Data& data) {
  return static_cast<double>(data.grid.kicked.size() * data.grid.cell_count);
}

double trace_bytes(const Sweep::Data& data, const TraceOptions& options) {
  double values = 0;
  for (const Trace& trace : options.traces(judge_of(data))) {
    values += static_cast<double>(trace.trials) * static_cast<double>(trace.width(*data.dimensions.rbegin()));
  }
  return values * sizeof(float) * place_count(data);
}

void check_output_size(const Sweep::Data& data) {
  const double trace_values =
      static_cast<double>(data.traces.checkpoints.size()) * *data.dimensions.rbegin() * *data.dimensions.rbegin();
  if (data.traces.unmixing_trials > 0 && trace_values > limits::trace_values) {
    throw Fault(fmt::format("record keeps {:.3g} entries of W for each run; use at most {:g}, with fewer checkpoints",
                            trace_values, limits::trace_values));
  }
  // Later releases may keep more measures, but must accept the sweeps of earlier ones.
  constexpr double least_bytes_per_result = 33;
  const double results = least_bytes_per_result * place_count(data) * static_cast<double>(data.trials);
  const double traces = trace_bytes(data, data.traces);
  if (results + traces <= limits::output_bytes) return;
  throw Fault(
      fmt::format("trials is {}, so {} cells need {:.3g} TB of results and {:.3g} TB of traces; the limit is "
                  "{:g} TB, so use fewer trials or cells, or record less",
                  data.trials, data.grid.cell_count, results / 1e12, traces / 1e12, limits::output_bytes / 1e12));
}

std::int64_t read_traced_trials(const Node& record, const std::string& key, double fitting, std::int64_t trials) {
  if (record.has(key)) {
    const Node node = record[key];
    if (node.json == "all") return trials;
    if (!node.json.is_number()) node.refuse(R"(use a number of trials, or "all")");
    return std::min(traced_trials.read_whole(node), trials);
  }
  const Node defaults = record["defaults"];
  if (!defaults.has(key)) defaults.json[key] = static_cast<std::int64_t>(fitting);
  return std::min(traced_trials.read_whole(defaults[key]), trials);
}

}  // namespace

void read_record(const Node& record, Sweep::Data& data, Faults& faults) {
  if (record.json == "none") {
    record.json = {{"ici_trials", 0}, {"unmixing_trials", 0}};
    if (judge_of(data) == Judge::held_out) record.json["final_unmixing_trials"] = 0;
  }
  if (record.json == "all") record.json = {{"checkpoints", "all"}, {"ici_trials", "all"}, {"unmixing_trials", "all"}};
  if (!record.json.is_object()) {
    record.refuse(R"(use "none", "all", or an object with checkpoints, ici_trials and unmixing_trials)");
  }
  record.check_keys(record_object_schema(), faults);
  if (!record.has("defaults")) record.json["defaults"] = SweepJson::object();
  record["defaults"].check_keys(record_object_schema()["properties"]["defaults"], faults);
  data.record_keys = keys_of(record.json);

  std::vector<std::int64_t>& checkpoints = data.traces.checkpoints;
  const std::set<std::int64_t>& ends = data.grid.iterations;
  // Measuring on held-out samples is dear, and is done at the judged iterations anyway.
  checkpoints = judge_of(data) == Judge::held_out ? judged_iterations(*ends.rbegin())
                                                  : log_spaced_checkpoints(default_checkpoints, *ends.rbegin());
  if (record.has("checkpoints")) {
    faults.attempt([&] { checkpoints = read_checkpoints(record["checkpoints"], *ends.rbegin(), faults); });
  }
  if (ends.size() <= default_checkpoints && !record.json.value("checkpoints", SweepJson()).is_array()) {
    std::vector<std::int64_t> with_ends;
    std::ranges::set_union(checkpoints, ends, std::back_inserter(with_ends));
    checkpoints = std::move(with_ends);
  }
  for (const TracedTrials& count : traced_trial_counts) {
    TraceOptions one_trial{checkpoints};
    one_trial.*count.field = 1;
    const double bytes = trace_bytes(data, one_trial);
    faults.attempt([&] {
      if (bytes > 0) {
        const double fitting = std::min(count.usual, count.most_bytes / bytes);
        data.traces.*count.field = read_traced_trials(record, count.key, fitting, data.trials);
      } else if (record.has(count.key)) {
        record[count.key].refuse("only a sweep on observations has it; use unmixing_trials");
      }
    });
  }
  check_output_size(data);
}

SweepJson record_schema() { return any_of_schema({SweepJson{{"enum", {"none", "all"}}}, record_object_schema()}); }

}  // namespace icasweep
