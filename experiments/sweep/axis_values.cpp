#include <fmt/format.h>

#include <cmath>

#include "experiments/sweep/kinds.hpp"
#include "experiments/sweep/ranges.hpp"

namespace icasweep {
namespace {

SweepJson range_schema() {
  const SweepJson arguments = described(list_schema(Bounds().schema(), 3, 3), "[first, last, count]");
  return one_form_schema({{"linspace", arguments}, {"geomspace", arguments}},
                         {{"round", described({{"type", "boolean"}}, "Rounds each value to a whole number.")}});
}

SweepJson interval_schema() {
  const SweepJson arguments = described(list_schema(Bounds().schema(), 2, 2), "[first, last]");
  return one_form_schema({{"linear", arguments}, {"log", arguments}});
}

struct Interval {
  Node arguments;
  bool logarithmic;
  double first;
  double last;
};

// Reads a range or an interval. The schema's first key is the linear form, and its second the logarithmic one.
Interval read_interval(const Kind& kind, const Node& node, const SweepJson& schema, Faults& faults) {
  const std::vector<std::string> keys = keys_of(schema["properties"]);
  const SweepJson& form = schema["properties"][keys[0]];
  const std::string arguments_text = form["description"];
  if (!kind.numbers) node.refuse("use a list of values [...]");
  if (node.json.is_object()) node.check_keys(schema, faults);
  if (node.has(keys[0]) == node.has(keys[1])) {
    node.refuse(fmt::format(R"(use a list of values [...], {{"{0}": {2}}} or {{"{1}": {2}}})", keys[0], keys[1],
                            arguments_text));
  }
  const bool logarithmic = node.has(keys[1]);
  const Node arguments = node[keys[logarithmic ? 1 : 0]];
  if (!arguments.json.is_array() || arguments.json.size() != form["minItems"])
    arguments.refuse("use " + arguments_text);
  Interval interval{arguments, logarithmic, kind.numbers->read(arguments[0]), kind.numbers->read(arguments[1])};
  if (logarithmic && !(std::min(interval.first, interval.last) > 0 || std::max(interval.first, interval.last) < 0)) {
    arguments.refuse("a logarithmic scale cannot reach or cross zero; use ends of one sign");
  }
  return interval;
}

Choice computed_choice(const Kind& kind, double number, std::string path, ParseContext& context) {
  SweepJson json = number;
  return read_choice(kind, {json, std::move(path)}, context);
}

std::vector<Choice> read_range(const Kind& kind, const Node& node, ParseContext& context) {
  static const SweepJson schema = range_schema();
  const Interval interval = read_interval(kind, node, schema, context.faults);
  const std::int64_t count = Bounds::count(1, limits::axis_values).read_whole(interval.arguments[2]);
  const bool rounded = node.has("round") && std::get<bool>(flag_kind().read(node["round"], context).datum);
  std::vector<Choice> choices;
  for (double number : (interval.logarithmic ? geomspace : linspace)(interval.first, interval.last, count)) {
    if (rounded) number = std::round(number);
    if (kind.numbers->whole && number != std::round(number)) {
      node.refuse(fmt::format(R"(it gives {:.6g}, which is not whole; add "round": true, or list the values)", number));
    }
    choices.push_back(computed_choice(kind, number, fmt::format("{}[{}]", node.path, choices.size()), context));
  }
  return choices;
}

std::vector<Choice> read_list(const Kind& kind, const Node& node, ParseContext& context) {
  const std::vector<Node> items =
      node.items(1, limits::axis_values, fmt::format("use a list of 1 to {} values", limits::axis_values));
  if (kind.is_one_matrix(node.json))
    node.refuse("that is one matrix; move it to fixed, or put it in a list of matrices");
  std::vector<Choice> choices;
  for (const Node& item : items) context.faults.attempt([&] { choices.push_back(read_choice(kind, item, context)); });
  return choices;
}

SweepJson values_schema(const Kind& kind, const SweepJson& one_value, const SweepJson& for_numbers) {
  const SweepJson list = list_schema(one_value, 1, limits::axis_values);
  return kind.numbers ? any_of_schema({list, for_numbers}) : list;
}

}  // namespace

bool is_range(const SweepJson& json) { return json.contains("linspace") || json.contains("geomspace"); }

std::vector<Choice> read_axis_values(const Kind& kind, const Node& node, ParseContext& context) {
  if (node.json.is_primitive()) node.refuse("use a list of values [...], or move it to fixed");
  return node.json.is_array() ? read_list(kind, node, context) : read_range(kind, node, context);
}

std::vector<Choice> read_design_values(const Kind& kind, const Node& node, const std::vector<double>& shares,
                                       ParseContext& context) {
  std::vector<Choice> choices;
  if (node.json.is_array()) {
    const std::vector<Choice> listed = read_list(kind, node, context);
    if (listed.empty()) return {};
    std::int64_t bytes = 0;
    for (const double share : shares) {
      choices.push_back(listed[static_cast<std::size_t>(share * static_cast<double>(listed.size()))]);
      bytes += std::ssize(choices.back().value.json);
      if (bytes > limits::input_bytes) node.refuse("these are too large to repeat at every point; give them an axis");
    }
    return choices;
  }
  static const SweepJson schema = interval_schema();
  const Interval interval = read_interval(kind, node, schema, context.faults);
  const double sign = interval.logarithmic && interval.first < 0 ? -1 : 1;
  for (const double share : shares) {
    const double number = sign * interpolate(sign * interval.first, sign * interval.last, share, interval.logarithmic);
    choices.push_back(computed_choice(kind, kind.numbers->whole ? std::round(number) : number, node.path, context));
  }
  return choices;
}

SweepJson axis_values_schema(const Kind& kind, const SweepJson& one_value) {
  return values_schema(kind, one_value, range_schema());
}

SweepJson design_values_schema(const Kind& kind, const SweepJson& one_value) {
  return values_schema(kind, one_value, interval_schema());
}

}  // namespace icasweep
