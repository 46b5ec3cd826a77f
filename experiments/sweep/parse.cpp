#include <fmt/format.h>

#include "experiments/sweep/dataset.hpp"
#include "experiments/sweep/grid.hpp"
#include "experiments/sweep/plug_ins.hpp"
#include "experiments/text/wording.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

const Bounds trial_count = Bounds::count(1, limits::trials);

constexpr Bounds within_bounds{.low = 0, .high = 1, .above_low = true};

SweepJson within_schema() {
  return object_schema(
      {{"within", described(within_bounds.schema(), "0.05 ends a cell once its interval is within 5%.")}}, {"within"});
}

SweepJson stop_schema() { return any_of_schema({within_schema(), SweepJson{{"const", "race"}}}); }
SweepJson seed_schema() { return {{"type", "integer"}, {"minimum", 0}, {"maximum", UINT64_MAX}}; }
SweepJson text_schema() { return {{"type", "string"}}; }

// A schema is built only when it is asked for, since that of the grid is large.
struct SweepKey {
  std::string name;
  std::string_view doc;
  SweepJson (*schema)();
};

const std::vector<SweepKey>& sweep_keys() {
  static const std::vector<SweepKey> keys{
      {"$schema", "Where an editor finds this schema.", text_schema},
      {"name", "The title of summaries and reports; by default, the file's name.", name_schema},
      {"seed", "Every random number follows from it; 1 by default.", seed_schema},
      {"trials", "Trials in each cell; 1000 by default.", [] { return trial_count.schema(); }},
      {"stop",
       "Ends cells early, so that trials is a ceiling: once they are precise enough, or by a race of the settings.",
       stop_schema},
      {"measure", "What verdicts and rankings go by; by default, what suits each problem.",
       [] { return word_kind(criterion_names).schema; }},
      {"sources", "Recordings whose channels are the sources, in place of source_kurtosis.", sources_schema},
      {"observations", "A recording that is mixed already, in place of mixing and the sources' parameters.",
       observations_schema},
      {"prepared", "The digest and shape of the recordings' samples. icasweep writes it.", prepared_schema},
      {"solvers", "Named solvers, each with the parameters that are its own. The first is the baseline.",
       solvers_schema},
      {"fixed", "Parameters with one value.", fixed_schema},
      {"grid", "Axes. Each combination of their values is a cell.", grid_schema},
      {"exclude", "Formulas that are true for the cells to leave out.", exclusions_schema},
      {"record", "Which traces of ICI and W to keep.", record_schema}};
  return keys;
}

// The parameters by which trials are judged may stand there too.
std::vector<std::string> top_level_keys() {
  std::vector<std::string> keys;
  for (const SweepKey& key : sweep_keys()) {
    keys.push_back(key.name);
    for (const Parameter& parameter : parameters()) {
      if (key.name == "trials" && parameter.role == Role::judging) keys.push_back(parameter.name);
    }
  }
  return keys;
}

void check_sweep_keys(const Node& sweep, ParameterTable table, Faults& faults) {
  const std::vector<std::string> known = top_level_keys();
  for (const std::string& key : keys_of(sweep.json)) {
    if (std::ranges::count(known, key) > 0) continue;
    if (parameter_index(key, table)) {
      faults.add(fmt::format("{} is a parameter; move it into fixed or grid", key));
      continue;
    }
    const auto parameter = likely_spelling(key, known) ? std::nullopt : likely_spelling(key, parameter_names(table));
    faults.add(fmt::format(
        "{} is an unknown key; {}", abridged(key),
        parameter ? fmt::format("did you mean the parameter \"{}\"?", *parameter) : suggest_word(key, known)));
  }
}

// Makes sure that `fixed` and `grid` are objects.
void add_sections(const Node& sweep, Faults& faults) {
  for (const std::string section : {"fixed", "grid"}) {
    if (sweep.has(section) && sweep.json[section].is_object()) continue;
    if (sweep.has(section)) faults.attempt([&] { sweep[section].refuse("use an object {parameter: ..., ...}"); });
    sweep.json[section] = SweepJson::object();
  }
}

std::uint64_t read_seed(const Node& node) {
  if (node.json.is_number_unsigned()) return node.json.get<std::uint64_t>();
  // From 2^53 up, a number with a point or an exponent has already been rounded.
  const double number = node.json.is_number() ? node.json.get<double>() : -1;
  if (number < 0 || number >= 0x1p53 || number != std::floor(number)) {
    node.refuse(fmt::format("use a whole number from 0 to {}, in digits alone", UINT64_MAX));
  }
  return static_cast<std::uint64_t>(number);
}

void read_sweep_settings(const Node& sweep, Sweep::Data& data, Faults& faults) {
  const auto read = [&](const std::string& key, auto& setting, const auto& reader) {
    if (sweep.has(key)) return faults.attempt([&] { setting = reader(sweep[key]); });
    sweep.json[key] = setting;
    return true;
  };
  read("name", data.name, [](const Node& node) { return node.name(); });
  read("seed", data.seed, read_seed);
  read("trials", data.trials, [](const Node& node) { return trial_count.read_whole(node); });
  data.names_solvers = sweep.has("solvers");
}

// The grid cannot be judged without the number of sources, so a fault here ends the reading.
void read_sweep_dataset(const Node& sweep, Samples wanted, Sweep::Data& data, ParseContext& context) {
  if (!context.faults.attempt([&] { data.dataset = read_dataset(sweep, wanted, context); }))
    context.faults.throw_if_any();
  if (data.dataset) context.dataset = &*data.dataset;
}

Criterion read_criterion(const Node& node, ParseContext& context) {
  const auto criterion = Criterion(std::get<std::size_t>(word_kind(criterion_names).read(node, context).datum));
  if (criterion != Criterion::settled_at && context.dataset != nullptr && context.dataset->observed())
    node.refuse("observations have no known sources, and go by settled_at; remove it");
  return criterion;
}

Stop read_stop(const Node& node, std::int64_t trials, ParseContext& context) {
  if (node.json == "race") {
    if (context.dataset != nullptr && context.dataset->observed())
      node.refuse(R"(on observations, settling sooner is not separating better; use {"within": 0.05})");
    if (trials < 16) node.refuse("a race needs at least 16 trials, half to choose its winner and half to measure it");
    return {.race = true};
  }
  if (!node.json.is_object()) node.refuse(R"(use {"within": 0.05} or "race")");
  node.check_keys(within_schema(), context.faults);
  return {.within = within_bounds.read(node["within"])};
}

std::vector<Setting> fixed_settings_of(const Sweep::Data& data) {
  std::vector<Setting> settings;
  if (const auto& dataset = data.dataset) {
    settings.push_back({dataset->key(), {dataset->label(), {}, SweepJson(dataset->digest).dump()}});
  }
  for (std::size_t index = 0; index < data.grid.table.size(); ++index) {
    const Variation& variation = data.grid.variations[index];
    if (variation.axis || variation.hidden) continue;
    settings.push_back({data.grid.table[index].name, variation.choices.front().value, data.grid.table[index].role});
  }
  return settings;
}

// A plug-in's constants are known only once the other changes have been made.
std::vector<Parameter> override_and_read_plug_ins(const Node& sweep, const std::vector<std::string>& overrides,
                                                  ParseContext& context) {
  const auto is_known = [known = top_level_keys()](const std::string& assignment) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".="));
    return parameter_index(key) || std::ranges::count(known, key) > 0;
  };
  for (const std::string& assignment : overrides) {
    if (is_known(assignment)) apply_override(sweep.json, assignment, parameters(), context.faults);
  }
  std::vector<Parameter> table = read_plug_ins(sweep, context);
  for (const std::string& assignment : overrides) {
    if (!is_known(assignment)) apply_override(sweep.json, assignment, table, context.faults);
  }
  return table;
}

bool has_any(const Variation& variation, const std::predicate<const Choice&> auto& test) {
  return std::ranges::any_of(variation.choices, test) ||
         std::ranges::any_of(variation.own, [&](const auto& own) { return own && test(*own); });
}

template <class T>
bool holds(const Choice& choice) {
  return std::holds_alternative<T>(choice.datum);
}

// Each reason is given once, at the first place that has it. Visiting every place is slow, so that is done only for
// values that can clash with others.
void check_combinations(const Sweep& sweep, const Grid& grid, Faults& faults) {
  const auto unlike_infomax = [](const Choice& choice) { return !algorithm_in(choice).like_infomax; };
  const bool may_clash = sweep.gives("jump_at") || has_any(grid.variation("mixing"), holds<ConvolutiveMixing>) ||
                         has_any(grid.variation("initial"), holds<TurnedStart>) ||
                         has_any(grid.variation("algorithm"), unlike_infomax) ||
                         has_any(grid.variation("nonlinearity"), holds<std::shared_ptr<const ScoreFormula>>);
  std::set<std::string> reasons;
  for (Place place = 0; may_clash && place < sweep.place_count(); ++place) {
    if (sweep.excluded(place)) continue;
    const Run run = sweep.run(place);
    const std::string reason = why_senseless(run.problem, run.options);
    if (reason.empty() || !reasons.insert(reason).second) continue;
    faults.add(fmt::format("{} cannot be run: {}{}", sweep.describe_place(place), reason,
                           sweep.axes().empty() ? "" : ", or exclude such cells"));
  }
  faults.throw_if_any();
}

Sweep read_sweep(std::string_view json, const std::filesystem::path& origin, const std::vector<std::string>& overrides,
                 Samples wanted, bool compiles = false) {
  Faults faults(origin.string());
  SweepJson document;
  const Node sweep{document, ""};
  faults.attempt([&] {
    document = parse_json_text(json, faults);
    if (!document.is_object()) sweep.refuse("use an object {...}, such as `icasweep init` writes");
  });
  if (!document.is_object()) faults.throw_if_any();
  add_sections(sweep, faults);
  ParseContext context{faults, origin.parent_path()};
  context.compiles = compiles;
  std::vector<Parameter> table = override_and_read_plug_ins(sweep, overrides, context);
  check_sweep_keys(sweep, table, faults);
  document.erase("$schema");

  auto data = std::make_shared<Sweep::Data>();
  data->name = origin.stem().empty() ? "sweep" : printable(abridged(origin.stem().string(), limits::name_length / 4));
  read_sweep_settings(sweep, *data, faults);
  if (wanted == Samples::always) context.terms_to_check = 4'000'000;  // it is about to run
  read_sweep_dataset(sweep, wanted, *data, context);
  if (sweep.has("measure")) faults.attempt([&] { data->criterion = read_criterion(sweep["measure"], context); });
  if (sweep.has("stop")) faults.attempt([&] { data->stop = read_stop(sweep["stop"], data->trials, context); });
  data->grid = read_grid(sweep, std::move(table), context);
  for (const Choice& mixing : data->grid.variation("mixing").choices) data->dimensions.insert(mixing.most_dimension);
  if (data->dimensions.empty()) data->dimensions = {2};
  for (const auto& [digest, plug_in] : context.plug_ins.values) data->plug_ins.push_back(plug_in);
  if (!sweep.has("record")) document["record"] = SweepJson::object();
  faults.attempt([&] { read_record(sweep["record"], *data, faults); });

  if (sweep.has("exclude")) {
    faults.attempt([&] { data->excluded = read_exclusions(sweep["exclude"], data->grid, context); });
  }
  faults.throw_if_any();

  data->fixed_settings = fixed_settings_of(*data);
  SweepJson ordered;
  for (const std::string& key : top_level_keys()) {
    if (sweep.has(key)) ordered[key] = std::move(document[key]);
  }
  data->resolved_json = ordered.dump();
  if (compiles) check_combinations(Sweep(data), data->grid, faults);
  return Sweep(std::move(data));
}

}  // namespace

Sweep parse_sweep(std::string_view json, const std::filesystem::path& origin,
                  const std::vector<std::string>& overrides) {
  return read_sweep(json, origin, overrides, Samples::unless_described);
}

Sweep load_sweep(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  Faults faults(file.string());
  std::string text;
  faults.attempt([&] { text = read_input_file(file); });
  faults.throw_if_any();
  return load_sweep_text(text, file, overrides);
}

Sweep load_sweep_text(std::string_view text, const std::filesystem::path& file,
                      const std::vector<std::string>& overrides) {
  Faults faults(file.string());
  Sweep sweep = read_sweep(text, file, overrides, Samples::always, true);
  std::vector<std::filesystem::path> named;
  for (const auto& plug_in : sweep.plug_ins()) named.push_back(file.parent_path() / plug_in->file());
  const bool is_frozen = text.starts_with(sweep.resolved_json());
  compile_plug_ins(sweep, named, is_frozen ? std::filesystem::absolute(file).parent_path() : "");
  for (const auto& plug_in : sweep.plug_ins()) {
    if (!plug_in->libraries().empty()) continue;
    faults.add(fmt::format(R"(its copy of {} is never compiled, and that file is gone or has changed; )"
                           R"(save the text in a file, read it, and name it as {{"file": ...}})",
                           plug_in->file()));
  }
  faults.throw_if_any();
  return sweep;
}

Sweep load_samples(const Sweep& sweep, const std::filesystem::path& origin) {
  return read_sweep(sweep.resolved_json(), origin, {}, Samples::always);
}

std::string sweep_schema() {
  SweepJson properties;
  for (const std::string& key : top_level_keys()) properties[key] = parameter_reference(key);
  for (const SweepKey& key : sweep_keys()) properties[key.name] = described(key.schema(), key.doc);
  SweepJson schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "An icasweep sweep"}, {"allowComments", true}};
  schema.update(object_schema(properties));
  schema["definitions"] = parameter_definitions();
  return schema.dump(2) + "\n";
}

}  // namespace icasweep
