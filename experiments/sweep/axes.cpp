#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "experiments/sweep/grid.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

Coordinate coordinate_of(std::size_t parameter, const Grid& grid) {
  Coordinate coordinate{grid.table[parameter].name, {}, grid.table[parameter].role};
  for (const Choice& choice : grid.variations[parameter].choices) coordinate.values.push_back(choice.value);
  return coordinate;
}

// A point of a zip is labelled by its members' values, and a point of a design by its number.
Value joint_value(const AxisOutline& outline, const std::vector<Coordinate>& members, std::size_t point) {
  std::vector<std::string> entries;
  std::vector<std::string_view> labels;
  for (const Coordinate& member : members) {
    entries.push_back(fmt::format(R"("{}":{})", member.name, member.values[point].json));
    labels.emplace_back(member.values[point].label);
  }
  std::ranges::sort(entries);
  std::string json = fmt::format("{{{}}}", fmt::join(entries, ","));
  if (outline.form == AxisOutline::Form::design) return {std::to_string(point), point, std::move(json)};
  if (outline.node.has("labels")) return {outline.node["labels"][point].name(), {}, std::move(json)};
  return {fmt::to_string(fmt::join(labels, ", ")), {}, std::move(json)};
}

Axis joint_axis(const AxisOutline& outline, const Grid& grid) {
  Axis axis{{outline.name, {}}, {}};
  std::vector<std::string> lengths;
  for (const std::size_t member : outline.members) {
    const Coordinate& coordinate = axis.members.emplace_back(coordinate_of(member, grid));
    lengths.push_back(fmt::format("{} of {}", coordinate.values.size(), coordinate.name));
  }
  const std::size_t points = axis.members.front().values.size();
  if (std::ranges::any_of(axis.members, [&](const Coordinate& member) { return member.values.size() != points; })) {
    throw Fault(fmt::format("{}.zip has lists of different lengths ({}); give each as many values", outline.node.path,
                            fmt::join(lengths, ", ")));
  }
  if (outline.node.has("labels"))
    outline.node["labels"].items(points, points, fmt::format("use a list of {} names, one for each point", points));
  for (std::size_t point = 0; point < points; ++point) axis.values.push_back(joint_value(outline, axis.members, point));
  return axis;
}

void check_distinct(const Axis& axis, const AxisOutline& outline, Faults& faults) {
  const std::string& path = outline.node.path;
  std::unordered_map<std::string_view, std::size_t> by_json;
  std::unordered_map<std::string_view, std::size_t> by_label;
  for (std::size_t i = 0; i < axis.values.size(); ++i) {
    const Value& value = axis.values[i];
    if (const std::size_t twin = by_json.emplace(value.json, i).first->second; twin != i) {
      const std::string fault = fmt::format("{0}[{1}] is {2}, as is {0}[{3}]", path, i, abridged(value.json), twin);
      if (outline.form == AxisOutline::Form::design) throw Fault(fault + "; use fewer points, or wider intervals");
      faults.add(fault + "; give each value once");
    } else if (const std::size_t namesake = by_label.emplace(value.label, i).first->second; namesake != i) {
      faults.add(fmt::format("{0}[{1}] is called \"{2}\", as is {0}[{3}]; give each a name of its own", path, i,
                             value.label, namesake));
    }
  }
}

// An axis with a fault in any member is left without values.
Axis make_axis(const AxisOutline& outline, const Grid& grid, Faults& faults) {
  Axis axis{{outline.name, {}}, {}};
  const auto faulty = [&](std::size_t member) { return grid.variations[member].choices.empty(); };
  if (outline.members.empty() || std::ranges::any_of(outline.members, faulty)) return axis;
  faults.attempt([&] {
    const bool plain = outline.form == AxisOutline::Form::plain;
    axis = plain ? Axis{coordinate_of(outline.members.front(), grid), {}} : joint_axis(outline, grid);
    check_distinct(axis, outline, faults);
  });
  return axis;
}

void number_cells(Grid& grid) {
  std::vector<std::size_t> sizes;
  double cells = 1;
  for (const Axis& axis : grid.axes) cells *= static_cast<double>(sizes.emplace_back(axis.values.size()));
  if (cells > limits::cells) {
    throw Fault(fmt::format("grid has {} = {:.3g} cells; use at most {}, or a Sobol design", fmt::join(sizes, " x "),
                            cells, limits::cells));
  }
  if (cells * static_cast<double>(grid.kicked.size()) > limits::places) {
    throw Fault(fmt::format("{} solvers on {} cells are too many; their product may be {}", grid.kicked.size(), cells,
                            limits::places));
  }
  if (cells == 0) return;
  grid.strides.resize(sizes.size());
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    grid.strides[axis] = grid.cell_count;
    grid.cell_count *= static_cast<std::int64_t>(sizes[axis]);
  }
}

}  // namespace

void add_axes(const Outline& outline, Grid& grid, Faults& faults) {
  for (const AxisOutline& axis : outline.axes) grid.axes.push_back(make_axis(axis, grid, faults));
  faults.attempt([&] { number_cells(grid); });
}

}  // namespace icasweep
