#include "experiments/sweep/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/text/wording.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

template <class Enum>
Enum word_of(const Datum& datum) {
  return static_cast<Enum>(std::get<std::size_t>(datum));
}

std::int64_t count_of(const Datum& datum) { return static_cast<std::int64_t>(std::get<double>(datum)); }

Parameter problem_parameter(const ProblemParameter& row) {
  const Bounds bounds{.low = row.low, .high = row.high};
  const auto set = [&row](const Datum& value, Run& run) {
    row.set(run.problem,
            row.field.index() == 0 ? std::vector{std::get<double>(value)} : std::get<std::vector<double>>(value));
  };
  const double usual = row.in(Problem()).front();
  const Kind kind = row.field.index() != 0 ? per_source_kind(bounds)
                    : usual == never       ? or_null(number_kind(bounds), "none", never)
                                           : number_kind(bounds);
  const std::string default_json = usual == never ? "null" : number_text(usual);
  Parameter parameter{std::string(row.name), std::string(row.doc), default_json, Role::problem, kind, set};
  parameter.switched_by = row.switched_by;
  return parameter;
}

void add_sample_parameters(std::vector<Parameter>& table) {
  const auto add = [&](const char* name, const char* doc, const char* usual, Kind kind, auto set) {
    table.push_back({name, doc, usual, Role::problem, std::move(kind), set, {}, false, name});
  };
  add("source_law",
      R"(In place of source_kurtosis: uniform, gaussian, laplace, exponential, {"student": 5}, {"mixture": ...} or )"
      R"({"quantile": "u^2"}; or a list with one for each source.)",
      "null", or_null(law_kind(), "none", {}),
      [](const Datum& value, Run& run) { run.problem.source_law = std::get<std::vector<Law>>(value); });
  add("sample_order", "For recordings: random draws their samples with replacement, and time plays them as they came.",
      R"("random")", word_kind(sample_order_names),
      [](const Datum& value, Run& run) { run.problem.sample_order = word_of<SampleOrder>(value); });
}

void add_algorithm_parameters(std::vector<Parameter>& table) {
  const Kind kind = algorithm_kind();
  table.push_back(
      {"algorithm",
       fmt::format(R"(The update: {}, or a plug-in as {{"file": "mine.hpp"}}.)", fmt::join(kind.words, ", ")),
       R"("infomax")", Role::solver, kind, [](const Datum& value, Run& run) {
         if (const auto* number = std::get_if<std::size_t>(&value)) run.options.algorithm = algorithms()[*number].name;
         if (const auto* plug_in = std::get_if<std::shared_ptr<const PlugIn>>(&value)) run.options.plug_in = *plug_in;
       }});
  for (const AlgorithmFacts& algorithm : algorithms()) {
    for (const AlgorithmConstant& constant : algorithm.constants) {
      if (!parameter_index(constant.name, table)) table.push_back(constant_parameter(constant));
    }
  }
}

void limit_to_algorithms(std::vector<Parameter>& table) {
  const auto limit = [&](std::string_view name, auto used_by) {
    table[*parameter_index(name, table)].used_by = used_by;
  };
  for (const char* name : {"step_size", "step_decay"}) limit(name, std::mem_fn(&AlgorithmFacts::has_step_size));
  for (const char* name : {"max_norm", "precision"}) limit(name, std::mem_fn(&AlgorithmFacts::is_online));
  limit("whiteness", std::mem_fn(&AlgorithmFacts::has_rule));
}

std::vector<Parameter> make_parameters() {
  using std::get;
  std::vector<Parameter> table{
      {"mixing",
       "The matrix A in x = A s: its rows, a file, a rotation, random or convolutive. Its size is the number of "
       "sources.",
       "", Role::problem, mixing_kind(),
       [](const Datum& value, Run& run) {
         if (const auto* random = std::get_if<RandomMixing>(&value)) run.problem.mixing = *random;
         if (const auto* convolutive = std::get_if<ConvolutiveMixing>(&value)) run.problem.mixing = *convolutive;
         if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&value)) run.problem.mixing = *matrix;
       }},
      {"step_size", "Larger steps separate sooner but settle at a higher error.", "0.001", Role::solver,
       number_kind(Bounds::positive()),
       [](const Datum& value, Run& run) { run.options.step_size = get<double>(value); }},
      {"step_decay", "A formula in n that multiplies the step of update n, such as 1/(1+n/1000).", R"("1")",
       Role::solver, step_decay_kind(),
       [](const Datum& value, Run& run) { run.options.step_decay = get<Schedule>(value); }},
      {"batch_size", "Samples in each update. Larger batches lower the error at which W settles.", "10", Role::solver,
       batch_size_kind(), [](const Datum& value, Run& run) { run.options.batch_size = count_of(value); }},
      {"nonlinearity",
       "The score: cubic for sub-Gaussian sources, tanh or logistic for super-Gaussian, extended for both; "
       R"(or {"formula": "y^5"}.)",
       R"("cubic")", Role::solver, score_kind(),
       [](const Datum& value, Run& run) {
         const auto* formula = std::get_if<std::shared_ptr<const ScoreFormula>>(&value);
         run.options.score = formula != nullptr ? Score::typed : word_of<Score>(value);
         if (formula != nullptr) run.options.formula = *formula;
       }},
      {"whiteness", "Whether updates also drive the outputs to unit variance and no correlation.", "false",
       Role::solver, flag_kind(), [](const Datum& value, Run& run) { run.options.whiteness = get<bool>(value); }},
      {"initial",
       R"(W at the start: identity, random (orthogonal), whitening, a matrix, or {"angle": degrees} from separation.)",
       R"("identity")", Role::start, initial_kind(),
       [](const Datum& value, Run& run) {
         if (const auto* matrix = std::get_if<Eigen::MatrixXd>(&value)) run.options.initial = *matrix;
         if (const auto* turned = std::get_if<TurnedStart>(&value)) run.options.initial = *turned;
         if (std::holds_alternative<std::size_t>(value)) run.options.initial = word_of<Start>(value);
       }},
      {"max_norm", "After each update, W is scaled back to this Frobenius norm if it is above it. null sets no bound.",
       "null", Role::solver, or_null(number_kind(Bounds::positive()), "none", HUGE_VAL),
       [](const Datum& value, Run& run) { run.options.max_norm = get<double>(value); }},
      {"kick", "How a kick changes W: additive (He and Xin's), relative, rotation or guided.", R"("additive")",
       Role::kick, word_kind(kick_kind_names),
       [](const Datum& value, Run& run) { run.options.kick->kind = word_of<KickKind>(value); }},
      {"kick_noise", "The law of a kick's entries: uniform, gaussian or sign, each of variance 1/3.", R"("uniform")",
       Role::kick, word_kind(kick_noise_names),
       [](const Datum& value, Run& run) { run.options.kick->noise = word_of<KickNoise>(value); }},
      {"kick_size", "The scale of the kicks. At 0 there are none, of any kind.", "1", Role::kick,
       number_kind({.low = 0}), [](const Datum& value, Run& run) { run.options.kick->size = get<double>(value); }},
      {"kick_times", "A formula in k for the update that kick k follows. It is rounded, and must increase.",
       R"("k*(k-1)/2+1")", Role::kick, kick_times_kind(),
       [](const Datum& value, Run& run) { run.options.kick->times = get<Schedule>(value); }},
      {"kick_decay", "A formula in k that multiplies the size of kick k.", R"("1/k")", Role::kick, kick_decay_kind(),
       [](const Datum& value, Run& run) { run.options.kick->decay = get<Schedule>(value); }},
      {"iterations", "Updates in each trial. It is the default budget unless batch_size varies.", "20000",
       Role::judging, number_kind(Bounds::count(1, limits::iterations)),
       [](const Datum& value, Run& run) { run.options.iterations = count_of(value); }},
      {"samples", "Samples in each trial, in place of iterations. It is the default budget if batch_size varies.",
       "200000", Role::judging, number_kind(Bounds::count(1, limits::iterations * limits::batch_size)),
       [](const Datum& value, Run& run) { run.options.iterations = count_of(value) / run.options.batch_size; }},
      {"threshold",
       "The ICI below which a trial is separated; null is 0.01 for each pair of sources. With observations, it bounds "
       "the held-out gradient norm, and is 2 by default.",
       "null", Role::judging, or_null(number_kind(Bounds::positive()), "default", {}),
       [](const Datum& value, Run& run) { run.options.threshold = get<double>(value); }},
  };
  std::ranges::transform(problem_parameters, std::inserter(table, table.begin() + 1), problem_parameter);
  add_algorithm_parameters(table);
  table.push_back(
      {"precision",
       "mixed makes the updates in float32 wherever that is safe, and sums W in float64; double uses float64 alone.",
       R"("mixed")", Role::solver, word_kind(precision_names),
       [](const Datum& value, Run& run) { run.options.precision = word_of<Precision>(value); }});
  add_sample_parameters(table);
  limit_to_algorithms(table);
  return table;
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> table = make_parameters();
  return table;
}

std::optional<std::size_t> parameter_index(std::string_view name, ParameterTable table) {
  const auto found = std::ranges::find(table, name, &Parameter::name);
  if (found == table.end()) return std::nullopt;
  return found - table.begin();
}

std::vector<std::string> parameter_names(ParameterTable table) {
  std::vector<std::string> names;
  for (const Parameter& parameter : table) names.push_back(parameter.name);
  return names;
}

Parameter constant_parameter(const AlgorithmConstant& constant) {
  const std::string name(constant.name);
  return {name,
          std::string(constant.doc),
          number_text(constant.default_value),
          Role::solver,
          number_kind({.low = constant.low, .high = constant.high}),
          [name](const Datum& value, Run& run) { run.options.constants[name] = std::get<double>(value); },
          [name](const AlgorithmFacts& facts) {
            return std::ranges::count(facts.constants, name, &AlgorithmConstant::name) > 0;
          },
          true};
}

const AlgorithmFacts& algorithm_in(const Choice& choice) {
  const auto* number = std::get_if<std::size_t>(&choice.datum);
  return number != nullptr ? algorithms()[*number] : std::get<std::shared_ptr<const PlugIn>>(choice.datum)->facts();
}

std::string unknown_parameter(const std::string& path, const std::string& key, ParameterTable table) {
  const std::string fault = path + " is an unknown parameter; ";
  if (key == "seed" || key == "trials" || key == "sources" || key == "observations" || key == "solvers" ||
      key == "measure" || key == "stop") {
    return fault + "it has one value for the whole sweep, so move it to the top level";
  }
  // What the papers and other programs call them.
  static const std::map<std::string, std::string> synonyms{
      {"A", "mixing"},     {"L", "batch_size"},    {"learning_rate", "step_size"}, {"lr", "step_size"},
      {"nu", "step_size"}, {"lrate", "step_size"}, {"mixing_matrix", "mixing"},    {"score", "nonlinearity"},
      {"snr", "snr_db"},   {"noise", "snr_db"}};
  const auto synonym = synonyms.find(key);
  return fault + suggest_word(synonym == synonyms.end() ? key : synonym->second, parameter_names(table));
}

}  // namespace icasweep
