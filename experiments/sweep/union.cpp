// Writes the sweep that holds several others. Parameters that move together in any of them do so in it.

#include <fmt/format.h>

#include <algorithm>

#include "experiments/sweep/grid.hpp"

namespace icasweep {
namespace {

using Names = std::vector<std::string>;

// One of the sweeps.
struct Part {
  const Sweep::Data& data;
  SweepJson document;

  const Variation* variation(const std::string& name) const {
    return parameter_index(name, data.grid.table) ? &data.grid.variation(name) : nullptr;
  }

  // Whether the cells' value of this parameter affects any of its runs.
  bool depends_on(const std::string& name) const {
    const Variation* values = variation(name);
    if (values == nullptr || values->axis) return values != nullptr;
    const Parameter& parameter = data.grid.table[*parameter_index(name, data.grid.table)];
    if (values->hidden) return !parameter.switched_by.empty();
    for (std::size_t solver = 0; solver < values->own.size(); ++solver) {
      if (!values->own[solver] && (parameter.role != Role::kick || data.grid.kicked[solver])) return true;
    }
    return false;
  }

  // The value as the document gives it, with any name or plug-in.
  SweepJson written(const std::string& name, const Choice& choice) const {
    if (const std::optional<std::size_t> axis = variation(name)->axis) {
      const SweepJson& given = document["grid"][data.grid.axes[*axis].name];
      const SweepJson& values = given.contains("zip")     ? given["zip"][name]
                                : given.contains("sobol") ? given["sobol"][name]
                                                          : given;
      if (values.is_array()) return values[std::stoul(choice.path.substr(choice.path.rfind('[') + 1))];
    } else if (const SweepJson& section = document.contains(name) ? document : document["fixed"];
               section.contains(name)) {
      return section[name];
    }
    return SweepJson::parse(choice.value.json);
  }

  std::set<std::size_t> axes_of(const Names& names) const {
    std::set<std::size_t> axes;
    for (const std::string& name : names) {
      if (variation(name) != nullptr && variation(name)->axis) axes.insert(*variation(name)->axis);
    }
    return axes;
  }

  // A cell for each combination of those parameters' values.
  std::vector<Place> cells_across(const Names& names) const {
    std::vector<Place> cells{0};
    for (const std::size_t axis : axes_of(names)) {
      for (const Place cell : std::exchange(cells, {})) {
        for (Place point = 0; point < std::ssize(data.grid.axes[axis].values); ++point)
          cells.push_back(cell + point * data.grid.strides[axis]);
      }
    }
    return cells;
  }
};

// Groups of parameters that move together: in the order of the axes, and then those that are on none.
std::vector<Names> groups_of(std::span<const Part> parts) {
  std::vector<Names> groups;
  const auto join = [&](const Names& names) {
    const auto meets = [&](const Names& group) { return std::ranges::find_first_of(group, names) != group.end(); };
    const std::size_t first = std::ranges::find_if(groups, meets) - groups.begin();
    if (first == groups.size()) return groups.push_back(names);
    Names joined;
    for (const Names& group : groups) {
      if (meets(group)) joined.insert(joined.end(), group.begin(), group.end());
    }
    std::ranges::copy_if(names, std::back_inserter(joined),
                         [&](const auto& name) { return std::ranges::count(joined, name) == 0; });
    std::erase_if(groups, meets);
    groups.insert(groups.begin() + static_cast<std::ptrdiff_t>(first), joined);
  };
  for (const Part& part : parts) {
    for (const Axis& axis : part.data.grid.axes) {
      Names names(axis.members.size());
      std::ranges::transform(axis.members, names.begin(), &Coordinate::name);
      join(names.empty() ? Names{axis.name} : names);
    }
  }
  for (const Part& part : parts) {
    for (const Parameter& parameter : part.data.grid.table) {
      if (!part.variation(parameter.name)->hidden && part.depends_on(parameter.name)) join({parameter.name});
    }
  }
  return groups;
}

// Writes the group's values into `sweep`: as the axis of a part that has them all, or else as a new zip, axis or value.
void add_group(std::span<const Part> parts, const Names& names, SweepJson& sweep) {
  std::set<Names> seen;
  SweepJson lists;
  for (const Part& part : parts) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return part.depends_on(name); })) continue;
    for (const Place cell : part.cells_across(names)) {
      Names key;
      std::vector<SweepJson> values;
      for (const std::string& name : names) {
        // A plug-in's constant is unknown to the other sweeps, where any value will do.
        const Part& from = part.variation(name)
                               ? part
                               : *std::ranges::find_if(parts, [&](const Part& other) { return other.variation(name); });
        const Choice& choice = from.data.grid.cell_choice(*from.variation(name), &from == &part ? cell : 0);
        key.push_back(choice.value.json);
        values.push_back(from.written(name, choice));
      }
      if (!seen.insert(key).second) continue;
      for (std::size_t i = 0; i < names.size(); ++i) lists[names[i]].push_back(values[i]);
    }
  }
  std::string zip_name;
  for (const Part& part : parts) {
    for (const std::size_t index : part.axes_of(names)) {
      const Axis& axis = part.data.grid.axes[index];
      if (axis.values.size() == seen.size() && std::max<std::size_t>(axis.members.size(), 1) == names.size())
        return void(sweep["grid"][axis.name] = part.document["grid"][axis.name]);
      if (zip_name.empty() && !axis.members.empty()) zip_name = axis.name;
    }
  }
  while (sweep["grid"].contains(zip_name)) zip_name += '_';
  if (!zip_name.empty()) {
    sweep["grid"][zip_name] = {{"zip", lists}};
  } else if (seen.size() > 1) {
    sweep["grid"][names[0]] = lists[names[0]];
  } else {
    sweep["fixed"][names[0]] = lists[names[0]][0];
  }
}

// Those of one name that differ get a number.
SweepJson joined_solvers(std::span<const Part> parts) {
  SweepJson solvers = SweepJson::object();
  std::map<std::string, Names> meanings;
  for (const Part& part : parts) {
    const Grid& grid = part.data.grid;
    for (std::size_t solver = 0; solver < grid.kicked.size(); ++solver) {
      Names meaning{grid.kicked[solver] ? "kicked" : ""};
      for (std::size_t index = 0; index < grid.table.size(); ++index) {
        if (const auto& own = grid.variations[index].own[solver])
          meaning.push_back(grid.table[index].name + own->value.json);
      }
      const std::string& given = grid.solvers.values[solver].label;
      std::string name = given;
      for (int number = 2; meanings.try_emplace(name, meaning).first->second != meaning; ++number)
        name = fmt::format("{}_{}", given, number);
      solvers[name] =
          part.data.names_solvers ? part.document["solvers"][given] : SweepJson{{"kicks", bool(grid.kicked[solver])}};
    }
  }
  return solvers;
}

// The traces that all have, since a trial that lacked one would have to run again.
SweepJson common_record(std::span<const Part> parts) {
  const Part& first = parts.front();
  SweepJson record{{"defaults", SweepJson::object()}};
  if (first.document["record"].contains("checkpoints")) record["checkpoints"] = first.document["record"]["checkpoints"];
  const bool alike = std::ranges::all_of(parts, [&](const Part& part) {
    return part.data.traces.checkpoints == first.data.traces.checkpoints &&
           part.data.grid.iterations == first.data.grid.iterations;
  });
  for (const TracedTrials& traced : traced_trial_counts) {
    const auto count = traced.field;
    std::int64_t most = 0, limit = alike || count == &TraceOptions::final_unmixing_trials ? limits::trials : 0;
    for (const Part& part : parts) {
      most = std::max(most, part.data.traces.*count);
      if (part.data.traces.*count < part.data.trials) limit = std::min(limit, part.data.traces.*count);
    }
    record["defaults"][traced.key] = std::min(most, limit);
  }
  return record;
}

}  // namespace

Sweep Sweep::union_of(std::span<const Sweep> sweeps) {
  std::vector<Part> parts;
  for (const Sweep& sweep : sweeps) parts.push_back({*sweep.data_, SweepJson::parse(sweep.resolved_json())});
  SweepJson joined = parts.front().document;
  for (const Parameter& parameter : parameters()) joined.erase(parameter.name);
  joined["fixed"] = joined["grid"] = SweepJson::object();
  for (const Names& names : groups_of(parts)) add_group(parts, names, joined);
  joined["record"] = common_record(parts);
  for (const Part& part : parts) {
    joined["trials"] = std::max(joined["trials"].get<std::int64_t>(), part.data.trials);
    if (part.data.names_solvers && !joined.contains("solvers")) joined["solvers"] = nullptr;
    for (const char* key : {"stop", "exclude", "measure"}) {
      if (part.document.value(key, SweepJson()) != joined.value(key, SweepJson())) joined.erase(key);
    }
  }
  if (joined.contains("solvers")) joined["solvers"] = joined_solvers(parts);
  return parse_sweep(joined.dump(), "the sweep that would hold them all");
}

}  // namespace icasweep
