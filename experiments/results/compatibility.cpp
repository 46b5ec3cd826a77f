#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "experiments/results/carryover.hpp"
#include "experiments/sweep/grid.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

template <class T>
std::string setting_differs(std::string_view name, const T& wanted, const T& stored) {
  return fmt::format("{} is {}, but the file has {}", name, wanted, stored);
}

// Each parameter's values, wherever in the sweep it stands.
std::map<std::string, std::vector<Value>> values_by_parameter(const Sweep& sweep) {
  std::map<std::string, std::vector<Value>> values;
  for (const Parameter& parameter : parameters()) {
    const std::string& off = parameter.default_json;
    if (!parameter.switched_by.empty()) values[parameter.name] = {{off, {}, off}};
  }
  for (const Setting& setting : sweep.fixed_settings()) values[setting.name] = {setting.value};
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    if (parameter.coordinate->role) values[parameter.name()] = parameter.coordinate->values;
  }
  return values;
}

std::vector<std::string> dropped_values(const Sweep& old_sweep, const Sweep& new_sweep) {
  constexpr std::size_t most_listed = 5;
  std::map<std::string, std::vector<Value>> new_values = values_by_parameter(new_sweep);
  std::vector<std::string> conflicts;
  for (const auto& [name, old_values] : values_by_parameter(old_sweep)) {
    std::set<std::string> seen;
    std::set<std::string> new_labels;
    for (const Value& value : new_values[name]) {
      seen.insert(value.json);
      new_labels.insert(value.label);
    }
    std::vector<std::string> dropped;
    for (const Value& value : old_values) {
      if (!seen.insert(value.json).second) continue;
      dropped.push_back(new_labels.contains(value.label) ? value.label + " (as it was then defined)" : value.label);
    }
    if (dropped.empty()) continue;
    if (dropped.size() > most_listed) {
      dropped[most_listed] = fmt::format("and {} more", dropped.size() - most_listed);
      dropped.resize(most_listed + 1);
    }
    conflicts.push_back(fmt::format("the file has {} = {}, which the sweep lacks", name, fmt::join(dropped, ", ")));
  }
  return conflicts;
}

std::string dropped_run(const Sweep& old_sweep, const Sweep& new_sweep, Place place) {
  if (const auto plug_in = old_sweep.run(place).options.plug_in;
      plug_in && std::ranges::count(new_sweep.plug_ins(), plug_in->digest(), &PlugIn::digest) == 0) {
    return fmt::format(
        "the file's solver {} has the plug-in {} as it was then, and the sweep has no plug-in with that text",
        old_sweep.solver_name(place), plug_in->facts().name);
  }
  std::vector<std::string> settings;
  for (const Setting& setting : old_sweep.settings(place)) {
    if (setting.role == Role::judging) settings.push_back(setting.name + " " + setting.value.label);
  }
  return fmt::format("the file has {} with {}, which the sweep lacks or excludes", old_sweep.describe_place(place),
                     fmt::join(settings, " and "));
}

std::string dataset_text(const Sweep& sweep) {
  const std::optional<Dataset>& dataset = sweep.dataset();
  return dataset ? fmt::format("the {} {} (digest {})", dataset->key(), dataset->label(), dataset->digest)
                 : "drawn sources";
}

bool datasets_agree(const std::optional<Dataset>& a, const std::optional<Dataset>& b) {
  return a && b ? a->digest == b->digest : !a && !b;
}

void compare_traces(const Sweep& old_sweep, const Sweep& new_sweep, SweepMatch& match) {
  const TraceOptions &before = old_sweep.trace_options(), &after = new_sweep.trace_options();
  for (const TracedTrials& traced : traced_trial_counts) {
    const std::int64_t stored = before.*traced.field, wanted = after.*traced.field;
    if (wanted >= std::min(stored, new_sweep.trials())) continue;
    const bool given = new_sweep.record_gives(traced.key);
    const std::string name = fmt::format("{}record.{}", given ? "" : "the default ", traced.key);
    (given ? match.unwanted : match.unrecorded).push_back(setting_differs(name, wanted, stored));
  }
  // Evenly spaced checkpoints move when there are more of them, or when the runs are longer.
  if (before.ici_trials + before.unmixing_trials > 0 && !std::ranges::includes(after.checkpoints, before.checkpoints)) {
    const bool fewer = after.checkpoints.size() < before.checkpoints.size() &&
                       new_sweep.most_iterations() == old_sweep.most_iterations();
    (fewer ? match.unwanted : match.unrecorded)
        .push_back(fmt::format("record.checkpoints leaves out some of the file's {}", before.checkpoints.size()));
  }
}

}  // namespace

std::vector<TrialRange> untraced_trials(const Sweep& old_sweep, const Sweep& new_sweep) {
  const bool same_checkpoints = new_sweep.trace_options().checkpoints == old_sweep.trace_options().checkpoints;
  const std::vector<Trace> old_traces = old_sweep.traces();
  std::vector<TrialRange> untraced;
  for (const Trace& trace : new_sweep.traces()) {
    const auto old = std::ranges::find(old_traces, trace.name, &Trace::name);
    const std::int64_t usable = old != old_traces.end() && (same_checkpoints || trace.only_final) ? old->trials : 0;
    const std::int64_t wanted = std::min(trace.trials, old_sweep.trials());
    if (wanted > usable) untraced.push_back({usable, wanted - usable});
  }
  return untraced;
}

SweepMatch match_sweeps(const Sweep& old_sweep, const Sweep& new_sweep) {
  SweepMatch match;
  match.sources.assign(new_sweep.place_count(), SweepMatch::none);
  if (!datasets_agree(old_sweep.dataset(), new_sweep.dataset())) {
    match.conflicts = {fmt::format("the data differ: the sweep has {}, but the file has {}", dataset_text(new_sweep),
                                   dataset_text(old_sweep))};
    return match;
  }
  if (new_sweep.seed() != old_sweep.seed())
    match.conflicts.push_back(setting_differs("seed", new_sweep.seed(), old_sweep.seed()));
  if (new_sweep.trials() < old_sweep.trials())
    match.conflicts.push_back(setting_differs("trials", new_sweep.trials(), old_sweep.trials()));
  compare_traces(old_sweep, new_sweep, match);
  const std::vector<std::pair<RunKey, Place>> new_places = new_sweep.places_by_key();
  std::optional<Place> dropped;
  auto next = new_places.begin();
  for (const auto& [key, old_place] : old_sweep.places_by_key()) {
    for (; next != new_places.end() && next->first <= key; ++next) {
      if (next->first == key) match.sources[next->second] = old_place;
    }
    if (next == new_places.begin() || next[-1].first != key) dropped = std::min(dropped.value_or(old_place), old_place);
  }
  if (dropped) {
    const std::vector<std::string> values = dropped_values(old_sweep, new_sweep);
    match.conflicts.insert(match.conflicts.end(), values.begin(), values.end());
    if (values.empty()) match.conflicts.push_back(dropped_run(old_sweep, new_sweep, *dropped));
  }
  return match;
}

}  // namespace icasweep
