#include "analysis/summary/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <numeric>
#include <sstream>

#include "analysis/text_layout.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

struct Condition {
  std::string text;
  std::string name;
  std::string relation;
  std::string operand;

  [[noreturn]] void refuse(const std::string& cause) const { throw InputError("--where " + text + ": " + cause); }
};

Condition parse_condition(const std::string& text) {
  const std::size_t start = std::min(text.find_first_of("=!<>"), text.size());
  const std::size_t length = text.find('=', start + 1) == start + 1 ? 2 : 1;
  Condition condition{text, boost::trim_copy(text.substr(0, start)), text.substr(start, length),
                      boost::trim_copy(text.substr(std::min(start + length, text.size())))};
  if (condition.name.empty() || condition.operand.empty() || condition.relation == "!") {
    condition.refuse("write a condition such as batch_size=10, kick=additive,rotation or 'step_size<=0.001'");
  }
  return condition;
}

std::optional<double> operand_number(const std::string& text) {
  double number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string some_labels(const Coordinate& coordinate) {
  std::vector<std::string> labels(coordinate.values.size());
  std::ranges::transform(coordinate.values, labels.begin(), &Value::label);
  return short_list(std::move(labels), 20);
}

// Marks the values that the text names, by label or by number, and tells whether there are any.
bool mark_named(const Coordinate& coordinate, const std::string& text, std::vector<bool>& marks) {
  const std::optional<double> number = operand_number(text);
  bool found = false;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const Value& value = coordinate.values[index];
    if (value.label == text || (text == "null" && value.json == text) || (number && value.number == number))
      marks[index] = found = true;
  }
  return found;
}

std::vector<bool> values_meeting(const Condition& condition, const Coordinate& coordinate) {
  std::vector<bool> meets(coordinate.values.size());
  const char relation = condition.relation.front();
  if (relation == '<' || relation == '>') {
    const std::optional<double> limit = operand_number(condition.operand);
    if (!limit) condition.refuse(condition.operand + " is not a number");
    std::transform(coordinate.values.begin(), coordinate.values.end(), meets.begin(), [&](const Value& value) {
      if (!value.number) return false;
      if (value.number == limit) return condition.relation.ends_with('=');
      return relation == '<' ? value.number < limit : value.number > limit;
    });
    return meets;
  }
  // Labels may hold commas, so the whole text is tried before it is read as a list.
  if (!mark_named(coordinate, condition.operand, meets)) {
    std::istringstream list(condition.operand);
    for (std::string item; std::getline(list, item, ',');) {
      if (mark_named(coordinate, boost::trim_copy(item), meets)) continue;
      condition.refuse(fmt::format("{} is never {}; it takes {}", coordinate.name, item, some_labels(coordinate)));
    }
  }
  if (relation == '!') meets.flip();
  return meets;
}

// Keeps those of the indices whose values meet the condition.
void narrow_to(const Condition& condition, const Coordinate& coordinate, std::vector<std::size_t>& indices) {
  const std::vector<bool> meets = values_meeting(condition, coordinate);
  std::erase_if(indices, [&](std::size_t index) { return !meets[index]; });
  if (indices.empty()) condition.refuse("no cell is left; " + coordinate.name + " takes " + some_labels(coordinate));
}

void check_fixed(const Condition& condition, const Sweep& sweep) {
  if (sweep.is_own(condition.name)) condition.refuse("it differs between the solvers; choose those with solver=NAME");
  for (const Setting& setting : sweep.fixed_settings()) {
    std::vector<std::size_t> only_value{0};
    if (setting.name == condition.name) return narrow_to(condition, {setting.name, {setting.value}}, only_value);
  }
  std::vector<std::string> varied;
  for (const GridParameter& parameter : sweep.grid_parameters()) varied.push_back(parameter.name());
  if (varied.empty()) varied.emplace_back("nothing");
  condition.refuse(fmt::format("the sweep has no parameter {}; it varies {}", condition.name, fmt::join(varied, ", ")));
}

}  // namespace

Selection::Selection(const Sweep& sweep, const std::vector<std::string>& conditions, bool only_challengers)
    : sweep_(sweep) {
  const std::vector<GridParameter> parameters = sweep.grid_parameters(true);
  for (const GridParameter& parameter : parameters) {
    if (parameter.is_member) continue;
    axes_.push_back(parameter);
    std::vector<std::size_t>& all = chosen_.emplace_back(parameter.size());
    std::iota(all.begin(), all.end(), 0);
  }
  for (const std::string& text : conditions) {
    const Condition condition = parse_condition(text);
    const auto named = std::ranges::find(parameters, condition.name, &GridParameter::name);
    if (named != parameters.end()) {
      narrow_to(condition, *named->coordinate, chosen_[named->axis]);
    } else {
      check_fixed(condition, sweep);
    }
  }
  if (only_challengers && sweep.solver_count() > 1) std::erase(chosen_.back(), 0);
  if (chosen_.back().empty())
    throw InputError("--where: the baseline is in every comparison; name a solver to compare with it");
  if (cells().empty()) throw InputError("--where: the sweep excludes every cell that meets these conditions");
}

std::vector<std::int64_t> Selection::cells() const {
  std::vector<std::int64_t> chosen;
  for (std::int64_t cell = 0; cell < sweep_.cell_count(); ++cell) {
    if (has_cell(cell)) chosen.push_back(cell);
  }
  return chosen;
}

void Selection::require_cell(std::int64_t cell) const {
  if (cell < 0 || cell >= sweep_.cell_count())
    throw InputError(fmt::format("--cell is {}; this sweep's cells are 0 to {}", cell, sweep_.cell_count() - 1));
  if (has_cell(cell)) return;
  throw InputError(fmt::format("--cell is {}, which {} excludes ({})", cell,
                               sweep_.excluded(cell) ? "the sweep" : "--where", sweep_.describe_cell(cell)));
}

bool Selection::contains(Place place) const {
  const auto chosen_on = [&](const GridParameter& axis) {
    return along(axis.axis).size() == axis.size() || std::ranges::binary_search(along(axis.axis), axis.index_in(place));
  };
  return std::ranges::all_of(axes_, chosen_on) && !sweep_.excluded(place);
}

void Selection::thin(Place kept) {
  const auto longest = std::max_element(chosen_.begin(), chosen_.end(),
                                        [](const auto& a, const auto& b) { return a.size() < b.size(); });
  const std::size_t kept_index = axes_[longest - chosen_.begin()].index_in(kept);
  const std::size_t kept_place = std::lower_bound(longest->begin(), longest->end(), kept_index) - longest->begin();
  std::vector<std::size_t> thinned;
  for (std::size_t place = kept_place % 2; place < longest->size(); place += 2) thinned.push_back((*longest)[place]);
  *longest = std::move(thinned);
}

}  // namespace icasweep
