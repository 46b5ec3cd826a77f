#include "experiments/sweep/kinds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>

#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

constexpr std::size_t longest_list_label = 48;

SweepJson named_schema(SweepJson value) {
  return object_schema(
      {{"name", described(name_schema(), "Stands for the value in results and reports.")}, {"value", std::move(value)}},
      {"name", "value"});
}

Choice read_per_source(const Bounds& bounds, const Node& node, Faults& faults) {
  std::vector<double> numbers;
  if (node.json.is_array()) {
    for (const Node& item :
         node.items(2, limits::dimension, "use one number for all sources, or a list with one for each"))
      faults.attempt([&, &number = numbers.emplace_back()] { number = bounds.read(item); });
  } else {
    numbers = {bounds.read(node)};
  }
  std::vector<Choice> items(numbers.size());
  std::ranges::transform(numbers, items.begin(), number_choice);
  Choice choice = list_choice(items);
  if (choice.scalar) numbers.resize(1);
  choice.datum = std::move(numbers);
  return choice;
}

}  // namespace

Choice number_choice(double number) {
  const std::string json = number_text(number);
  const bool is_long = json.size() > 12;
  return {number, {is_long ? fmt::format("{:.6g}", number) : json, number, json}, number};
}

Choice list_choice(std::span<const Choice> items) {
  Choice choice = items.front();
  if (items.size() > 1) choice.least_dimension = choice.most_dimension = static_cast<int>(items.size());
  if (std::ranges::all_of(items, [&](const Choice& item) { return item.value.json == choice.value.json; }))
    return choice;
  std::vector<std::string_view> texts, labels;
  for (const Choice& item : items) {
    texts.emplace_back(item.value.json);
    labels.emplace_back(item.value.number ? item.value.json : item.value.label);
  }
  const std::string json = fmt::format("[{}]", fmt::join(texts, ",")),
                    label = fmt::format("[{}]", fmt::join(labels, ","));
  const bool is_long = label.size() > longest_list_label;
  choice.value = {is_long ? fmt::format("{} #{}", abridged(label, 24), short_digest(json)) : label, {}, json};
  choice.scalar.reset();
  return choice;
}

std::string formula_text(const Node& node, std::string_view variable) {
  const std::string remedy =
      fmt::format("use a formula in {}, in quotes, of at most {} characters", variable, limits::formula_length);
  std::string text = node.text(remedy);
  if (text.size() > limits::formula_length) node.refuse(remedy);
  return text;
}

bool looks_like_formula(const SweepJson& json) {
  return json.is_string() && json.get<std::string>().find_first_of("(^*") != std::string::npos;
}

std::array<std::uint64_t, 2> text_digest(const std::string& text) {
  std::array<std::uint64_t, 2> halves{};
  for (int place = 0; const std::uint8_t byte : boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(text)) {
    std::uint64_t& half = halves[place++ / 8];
    half = half << 8 | byte;
  }
  return halves;
}

std::string short_digest(const std::string& text) { return fmt::format("{:06x}", text_digest(text)[0] >> 40); }

Kind number_kind(Bounds bounds) {
  return {[bounds](const Node& node, ParseContext&) { return number_choice(bounds.read(node)); }, bounds.schema(),
          bounds};
}

Kind or_null(const Kind& kind, const std::string& label, std::optional<double> scalar) {
  const auto read = [=](const Node& node, ParseContext& context) {
    if (node.json.is_null()) return Choice{{}, {label, {}, "null"}, scalar};
    if (kind.numbers && !node.json.is_number())
      node.refuse(fmt::format("use {}, or null for {}", kind.numbers->description(), label));
    return kind.read(node, context);
  };
  return {read, any_of_schema({kind.schema, SweepJson{{"type", "null"}}}), kind.numbers, kind.list_depth, kind.words};
}

Kind batch_size_kind() {
  const Bounds bounds = Bounds::count(1, limits::batch_size);
  const auto read = [bounds](const Node& node, ParseContext&) {
    const std::int64_t size = bounds.read_whole(node);
    Choice choice = number_choice(static_cast<double>(size));
    choice.most_dimension = static_cast<int>(limits::batch_values / size);
    return choice;
  };
  return {read, bounds.schema(), bounds};
}

Kind per_source_kind(Bounds bounds) {
  return {[bounds](const Node& node, ParseContext& context) { return read_per_source(bounds, node, context.faults); },
          any_of_schema({bounds.schema(), list_schema(bounds.schema(), 2, limits::dimension)}), bounds, 1};
}

Kind flag_kind() {
  const auto read = [](const Node& node, ParseContext&) {
    if (!node.json.is_boolean()) node.refuse("use true or false, without quotes");
    const bool flag = node.json.get<bool>();
    return Choice{flag, {node.json.dump(), {}, node.json.dump()}, flag ? 1.0 : 0.0};
  };
  return {read, {{"type", "boolean"}}};
}

Kind word_kind(std::span<const std::string_view> words) {
  const std::vector<std::string> known(words.begin(), words.end());
  const auto read = [known](const Node& node, ParseContext&) {
    const std::string word = node.json.is_string() ? node.json.get<std::string>() : "";
    const std::size_t index = std::ranges::find(known, word) - known.begin();
    if (index == known.size()) node.refuse(suggest_word(word, known));
    return Choice{index, {word, {}, node.json.dump()}};
  };
  return {read, {{"enum", known}}, {}, 0, known};
}

Choice read_choice(const Kind& kind, const Node& node, ParseContext& context) {
  const bool wrapped = node.has("value");
  if (wrapped) {
    static const SweepJson schema = named_schema(true);
    node.check_keys(schema, context.faults);
  }
  Choice choice = kind.read(wrapped ? node["value"] : node, context);
  if (wrapped || node.has("name")) {
    choice.value.label = node["name"].name();
    choice.value.number.reset();
    choice.value.named = true;
  }
  choice.path = node.path;
  return choice;
}

SweepJson choice_schema(const Kind& kind) { return any_of_schema({kind.schema, named_schema(kind.schema)}); }

}  // namespace icasweep
