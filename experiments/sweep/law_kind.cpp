#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/sweep/formula.hpp"
#include "experiments/sweep/kinds.hpp"

namespace icasweep {
namespace {

constexpr auto law_names = std::to_array<std::string_view>({"uniform", "gaussian", "laplace", "exponential"});
constexpr std::array named_kurtoses{-1.2, 0.0, 3.0};
constexpr Bounds kurtosis_bounds{.low = -2, .high = limits::kurtosis};
constexpr Bounds freedom_bounds{.low = 2, .high = 1e6, .above_low = true};
constexpr Bounds mean_bounds{.low = -limits::magnitude, .high = limits::magnitude};
constexpr Bounds size_bounds{.low = 0, .high = limits::magnitude, .above_low = true};

SweepJson mixture_schema() {
  const auto list = [](const Bounds& bounds) { return list_schema(bounds.schema(), 1, limits::mixture_parts); };
  return object_schema(
      {{"weights", list(size_bounds)}, {"means", list(mean_bounds)}, {"deviations", list(size_bounds)}},
      {"weights", "means", "deviations"});
}

SweepJson law_object_schema() {
  return one_form_schema(
      {{"student", described(freedom_bounds.schema(), "The degrees of freedom, above 2.")},
       {"mixture", described(mixture_schema(), "Of Gaussians.")},
       {"quantile", described(formula_schema(), "A formula in u, which increases from u = 0 to u = 1.")},
       {"kurtosis", described(kurtosis_bounds.schema(), "As for source_kurtosis.")}},
      {{"name", name_schema()}});
}

// Equal laws are made once, and so their runs can share samples.
Choice law_choice(const Node& node, std::string label, std::string json, ParseContext& context,
                  const std::function<Law()>& make) {
  const Law& law = context.laws.get(json, node, [&] { return node.refuse_on_error(make); });
  return {std::vector{law}, {std::move(label), {}, std::move(json)}};
}

Choice read_mixture(const Node& node, ParseContext& context) {
  node.check_keys(mixture_schema(), context.faults);
  const auto read = [&](const char* key, const Bounds& bounds) {
    const std::string remedy = fmt::format("use a list of 1 to {} numbers", limits::mixture_parts);
    std::vector<double> numbers;
    for (const Node& item : node[key].items(1, limits::mixture_parts, remedy)) numbers.push_back(bounds.read(item));
    if (numbers.size() != node["weights"].json.size()) node[key].refuse("give one for each weight");
    return numbers;
  };
  const auto weights = read("weights", size_bounds), means = read("means", mean_bounds),
             deviations = read("deviations", size_bounds);
  const std::string json = fmt::format(R"({{"mixture":{{"weights":[{}],"means":[{}],"deviations":[{}]}}}})",
                                       fmt::join(weights, ","), fmt::join(means, ","), fmt::join(deviations, ","));
  return law_choice(node, "mixture #" + short_digest(json), json, context,
                    [&] { return Law::of(QuantileLaw::mixture(weights, means, deviations)); });
}

Choice read_quantile(const Node& node, ParseContext& context) {
  const std::string text = canonical_formula(formula_text(node, "u"));
  return law_choice(node, text, SweepJson{{"quantile", text}}.dump(), context, [&] {
    Formula formula(text, {"u"});
    return Law::of({"the quantile function " + text, [&](double u) {
                      formula.variables().front() = u;
                      return formula.evaluate();
                    }});
  });
}

Choice read_law(const Node& node, ParseContext& context) {
  if (!node.json.is_object()) {
    if (node.json.is_number()) node.refuse(fmt::format(R"(write a kurtosis as {{"kurtosis": {}}})", shown(node.json)));
    if (looks_like_formula(node.json))
      node.refuse(fmt::format(R"(write a formula as {{"quantile": {}}})", shown(node.json)));
    if (node.json == "student") node.refuse(R"(give its degrees of freedom, as in {"student": 5})");
    const Choice word = word_kind(law_names).read(node, context);
    return law_choice(node, word.value.label, word.value.json, context, [index = std::get<std::size_t>(word.datum)] {
      return index < named_kurtoses.size() ? Law{named_kurtoses[index]} : Law::of(QuantileLaw::exponential());
    });
  }
  static const SweepJson schema = law_object_schema();
  const std::string form = node.given_form(schema, context.faults);
  if (form == "mixture") return read_mixture(node[form], context);
  if (form == "quantile") return read_quantile(node[form], context);
  const bool student = form == "student";
  if (student && node.json[form].is_number() && node.json[form] <= 2)
    node[form].refuse("such a law has no finite variance; use more than 2 degrees of freedom");
  const double number = (student ? freedom_bounds : kurtosis_bounds).read(node[form]);
  return law_choice(node, fmt::format("{} {}", form, number), fmt::format(R"({{"{}":{}}})", form, number), context,
                    [&] { return student ? Law::of(QuantileLaw::student(number)) : Law{number}; });
}

Choice read_laws(const Node& node, ParseContext& context) {
  if (!node.json.is_array()) return read_law(node, context);
  std::vector<Choice> items;
  std::vector<Law> laws;
  for (const Node& item : node.items(2, limits::dimension, "use one law for all sources, or a list with one for each"))
    laws.push_back(std::get<std::vector<Law>>(items.emplace_back(read_law(item, context)).datum).front());
  Choice choice = list_choice(items);
  choice.datum = std::move(laws);
  return choice;
}

}  // namespace

Kind law_kind() {
  const Kind word = word_kind(law_names);
  const SweepJson one = any_of_schema({word.schema, law_object_schema()});
  return {read_laws, any_of_schema({one, list_schema(one, 2, limits::dimension)}), {}, 1, word.words};
}

}  // namespace icasweep
