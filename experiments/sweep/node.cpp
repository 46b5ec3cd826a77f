#include "experiments/sweep/node.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "experiments/sweep/limits.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {

void Faults::add(const std::string& message) {
  messages_.push_back(message);
  if (count() >= limits::reported_faults) throw_if_any();
}

void Faults::throw_if_any() const {
  if (count() == 1) throw InputError(fmt::format("{}: {}", origin_, messages_.front()));
  if (count() > 1) {
    throw InputError(fmt::format("{} has {}{} faults:\n  {}", origin_,
                                 count() >= limits::reported_faults ? "at least " : "", count(),
                                 fmt::join(messages_, "\n  ")));
  }
}

std::string Node::path_of(std::string_view key) const { return (path.empty() ? "" : path + ".") + abridged(key); }

Node Node::operator[](const std::string& key) const {
  if (!has(key)) throw Fault(fmt::format("{} is missing; add it", path_of(key)));
  return {json[key], path_of(key)};
}

Node Node::operator[](std::size_t index) const { return {json[index], fmt::format("{}[{}]", path, index)}; }

void Node::refuse(std::string_view remedy) const {
  throw Fault(fmt::format("{} is {}; {}", path.empty() ? "the sweep" : path, shown(json), remedy));
}

std::vector<Node> Node::items(std::size_t least, std::size_t most, std::string_view remedy) const {
  if (!json.is_array() || json.size() < least || json.size() > most) refuse(remedy);
  std::vector<Node> nodes;
  for (std::size_t i = 0; i < json.size(); ++i) nodes.push_back((*this)[i]);
  return nodes;
}

std::string Node::text(std::string_view remedy) const {
  if (!json.is_string() || json.get_ref<const std::string&>().empty()) refuse(remedy);
  return json;
}

void Node::check_keys(const SweepJson& schema, Faults& faults) const {
  const SweepJson& known = schema.at("properties");
  if (!json.is_object()) refuse(fmt::format("use an object {{...}}; its keys are {}", fmt::join(keys_of(known), ", ")));
  for (const std::string& key : keys_of(json)) {
    if (known.contains(key)) continue;
    faults.add(fmt::format("{} is an unknown key; {}", path_of(key), suggest_word(key, keys_of(known))));
  }
}

std::string Node::given_form(const SweepJson& schema, Faults& faults) const {
  check_keys(schema, faults);
  std::vector<std::string> forms = keys_of(schema["properties"]);
  std::erase(forms, "name");
  const auto given = [&](const std::string& form) { return has(form); };
  if (std::ranges::count_if(forms, given) != 1) refuse(fmt::format("give exactly one of {}", fmt::join(forms, ", ")));
  return *std::ranges::find_if(forms, given);
}

std::string Node::name() const {
  const std::string remedy = fmt::format("use one line of text in quotes, of 1 to {} bytes", limits::name_length);
  std::string name = text(remedy);
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  if (name.size() > limits::name_length || std::ranges::any_of(name, is_control)) refuse(remedy);
  return name;
}

Bounds Bounds::count(std::int64_t least, std::int64_t most) {
  return {.low = static_cast<double>(least), .high = static_cast<double>(most), .whole = true};
}

double Bounds::read(const Node& node) const {
  if (node.json.is_string()) node.refuse(fmt::format("use {}, without quotes", description()));
  const double number = node.json.is_number() ? node.json.get<double>() : std::nan("");
  const bool allowed = (above_low ? number > low : number >= low) && number <= high;
  if (!allowed || (whole && number != std::floor(number))) node.refuse("use " + description());
  return number + 0.0;  // adding zero turns -0 into 0
}

std::string Bounds::description() const {
  const std::string noun = whole ? "a whole number" : "a number";
  if (high < Bounds().high && above_low) return fmt::format("{} above {} and up to {}", noun, low, high);
  if (high < Bounds().high) return fmt::format("{} from {} to {}", noun, low, high);
  if (above_low) return low == 0 ? "a positive number" : fmt::format("{} above {}", noun, low);
  return low > Bounds().low ? fmt::format("{} from {} up", noun, low) : noun;
}

SweepJson Bounds::schema() const {
  const auto bound = [&](double number) { return whole ? SweepJson(std::llround(number)) : SweepJson(number); };
  SweepJson schema{{"type", whole ? "integer" : "number"}};
  if (low > Bounds().low) schema[above_low ? "exclusiveMinimum" : "minimum"] = bound(low);
  if (high < Bounds().high) schema["maximum"] = bound(high);
  return schema;
}

std::string number_text(double number) { return fmt::to_string(number + 0.0); }

std::string shown(const SweepJson& json) {
  if (json.is_array() && json.size() > 30) return fmt::format("a list of {}", json.size());
  return abridged(json.dump(-1, ' ', false, SweepJson::error_handler_t::replace));
}

std::vector<std::string> keys_of(const SweepJson& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

SweepJson object_schema(SweepJson properties, const std::vector<std::string>& required) {
  SweepJson schema{{"type", "object"}, {"additionalProperties", false}};
  if (!required.empty()) schema["required"] = required;
  schema["properties"] = std::move(properties);
  return schema;
}

SweepJson one_form_schema(SweepJson forms, const SweepJson& others) {
  SweepJson one_form;
  for (const std::string& key : keys_of(forms)) one_form.push_back({{"required", SweepJson::array({key})}});
  forms.update(others);
  SweepJson schema = object_schema(forms);
  schema["oneOf"] = one_form;
  return schema;
}

SweepJson list_schema(SweepJson items, std::int64_t least, std::int64_t most) {
  return {{"type", "array"}, {"minItems", least}, {"maxItems", most}, {"items", std::move(items)}};
}

SweepJson any_of_schema(const std::vector<SweepJson>& options) { return {{"anyOf", options}}; }

SweepJson name_schema() { return {{"type", "string"}, {"minLength", 1}, {"maxLength", limits::name_length}}; }

SweepJson formula_schema() { return {{"type", "string"}, {"minLength", 1}, {"maxLength", limits::formula_length}}; }

SweepJson described(SweepJson schema, std::string_view description) {
  schema["description"] = description;
  return schema;
}

}  // namespace icasweep
