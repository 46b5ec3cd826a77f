#include "experiments/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "experiments/sweep/grid.hpp"
#include "experiments/text/wording.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

// Some parameters are asked for at every place, so their indices are looked up once.
struct KeyIndices {
  std::size_t mixing = *parameter_index("mixing"), batch_size = *parameter_index("batch_size"),
              iterations = *parameter_index("iterations"), samples = *parameter_index("samples"),
              threshold = *parameter_index("threshold"), algorithm = *parameter_index("algorithm"),
              kick = *parameter_index("kick"), kick_size = *parameter_index("kick_size");
};

const Choice& chosen(const Grid& grid, std::size_t KeyIndices::* parameter, Place place) {
  static const KeyIndices indices;
  return grid.choice(grid.variations[indices.*parameter], place);
}

// 0 for the budget that is not given.
std::int64_t chosen_count(const Grid& grid, std::size_t KeyIndices::* parameter, Place place) {
  const auto* number = std::get_if<double>(&chosen(grid, parameter, place).datum);
  return number == nullptr ? 0 : static_cast<std::int64_t>(*number);
}

// Calls visit(parameter, variation) for each parameter on which the run depends.
void visit_parameters(const Grid& grid, Place place, const auto& visit) {
  const AlgorithmFacts& algorithm = algorithm_in(chosen(grid, &KeyIndices::algorithm, place));
  const bool kicked = grid.kicked[place / grid.cell_count];
  for (std::size_t index = 0; const Parameter& parameter : grid.table) {
    const Variation& variation = grid.variations[index++];
    if (parameter.role == Role::kick && !kicked) continue;
    if (variation.hidden && !parameter.switched_by.empty()) continue;
    if (!parameter.used_by || (!variation.hidden && parameter.used_by(algorithm))) visit(parameter, variation);
  }
}

// The digests are as good as random, so their sum tells sets of them apart.
void add_to_key(RunKey& key, std::array<std::uint64_t, 2> digest, std::uint64_t times = 1) {
  for (const int half : {0, 1}) key.digest[half] += times * digest[half];
}

// Adds the length of the run, and its threshold.
RunKey with_judging(RunKey key, const Sweep& sweep, const Grid& grid, Place place, std::int64_t length) {
  add_to_key(key, {0x9E3779B97F4A7C15, 0xD1B54A32D192ED03}, length);
  const auto* given = std::get_if<double>(&chosen(grid, &KeyIndices::threshold, place).datum);
  key.threshold =
      given ? *given : default_threshold(chosen(grid, &KeyIndices::mixing, place).most_dimension, sweep.judge());
  if (!given && sweep.judge() == Judge::known_sources && key.threshold > default_row_threshold) key.threshold *= -1;
  return key;
}

}  // namespace

bool Coordinate::numeric() const {
  return std::ranges::all_of(values, [](const Value& value) { return value.number.has_value(); });
}

Sweep::Sweep(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

const std::string& Sweep::name() const { return data_->name; }
std::uint64_t Sweep::seed() const { return data_->seed; }
std::int64_t Sweep::trials() const { return data_->trials; }
std::optional<Criterion> Sweep::criterion() const { return data_->criterion; }
const std::optional<Stop>& Sweep::stop() const { return data_->stop; }
std::int64_t Sweep::most_iterations() const { return *data_->grid.iterations.rbegin(); }
const std::set<int>& Sweep::dimensions() const { return data_->dimensions; }
const std::vector<std::shared_ptr<PlugIn>>& Sweep::plug_ins() const { return data_->plug_ins; }
const TraceOptions& Sweep::trace_options() const { return data_->traces; }
bool Sweep::record_gives(const std::string& key) const { return std::ranges::count(data_->record_keys, key) > 0; }
const std::optional<Dataset>& Sweep::dataset() const { return data_->dataset; }
const std::vector<Axis>& Sweep::axes() const { return data_->grid.axes; }
std::int64_t Sweep::cell_count() const { return data_->grid.cell_count; }
bool Sweep::excluded(Place place) const { return !data_->excluded.empty() && data_->excluded[cell_of(place)] != 0; }
const std::vector<Setting>& Sweep::fixed_settings() const { return data_->fixed_settings; }
const Coordinate& Sweep::solvers() const { return data_->grid.solvers; }
bool Sweep::names_solvers() const { return data_->names_solvers; }
const std::string& Sweep::resolved_json() const { return data_->resolved_json; }

Sweep Sweep::with_samples(std::vector<float> values) const {
  auto data = std::make_shared<Data>(*data_);
  data->dataset.value().set_values(std::move(values));
  return Sweep(std::move(data));
}

Sweep Sweep::with_default(const std::string& parameter, const std::string& json) const {
  if (gives(parameter)) return *this;
  const Sweep changed = parse_sweep(resolved_json(), name(), {fmt::format("fixed.{}={}", parameter, json)});
  auto data = std::make_shared<Data>(*changed.data_);
  data->dataset = dataset();
  for (std::size_t index = 0; index < plug_ins().size(); ++index) {
    if (!plug_ins()[index]->libraries().empty()) data->plug_ins[index]->load(plug_ins()[index]->libraries());
  }
  return Sweep(std::move(data));
}

std::vector<GridParameter> Sweep::grid_parameters(bool with_solvers) const {
  std::vector<GridParameter> list;
  for (std::size_t index = 0; index < axes().size(); ++index) {
    const std::int64_t stride = data_->grid.strides[index];
    list.push_back({&axes()[index], index, false, stride});
    for (const Coordinate& member : axes()[index].members) list.push_back({&member, index, true, stride});
  }
  if (with_solvers) list.push_back({&solvers(), axes().size(), false, cell_count()});
  return list;
}

std::string Sweep::describe_cell(Place place) const {
  std::string text;
  for (const GridParameter& parameter : grid_parameters()) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", parameter.name(), parameter.value_in(place).label);
  }
  return text;
}

std::string Sweep::describe_place(Place place) const {
  return "the solver " + solver_name(place) + (axes().empty() ? "" : " in the cell (" + describe_cell(place) + ")");
}

std::string Sweep::describe_trials() const {
  const Variation& samples = data_->grid.variation("samples");
  const Variation& budget = samples.hidden ? data_->grid.variation("iterations") : samples;
  const auto most = static_cast<std::int64_t>(*std::ranges::max_element(budget.choices, {}, &Choice::scalar)->scalar);
  return fmt::format("{}{} of {}{}", stop() ? "at most " : "", counted(trials(), "trial"),
                     budget.choices.size() > 1 ? "up to " : "", counted(most, samples.hidden ? "iteration" : "sample"));
}

Run Sweep::run(Place place) const {
  Run made;
  if (dataset()) made.problem.samples = dataset()->samples;
  if (data_->grid.kicked[solver_of(place)]) made.options.kick.emplace();
  visit_parameters(data_->grid, place, [&](const Parameter& parameter, const Variation& variation) {
    apply(parameter, data_->grid.choice(variation, place), made);
  });
  return made;
}

std::vector<Setting> Sweep::own_settings(Place place) const {
  std::vector<Setting> list;
  for (std::size_t index = 0; const Parameter& parameter : data_->grid.table) {
    const std::optional<Choice>& own = data_->grid.variations[index++].own[solver_of(place)];
    if (own) list.push_back({parameter.name, own->value, parameter.role});
  }
  return list;
}

std::vector<Setting> Sweep::settings(Place place) const {
  std::vector<Setting> list;
  visit_parameters(data_->grid, place, [&](const Parameter& parameter, const Variation& variation) {
    if (!variation.hidden) list.push_back({parameter.name, data_->grid.choice(variation, place).value, parameter.role});
  });
  return list;
}

bool Sweep::is_own(const std::string& parameter) const {
  return parameter_index(parameter, data_->grid.table) &&
         std::ranges::any_of(data_->grid.variation(parameter).own, &std::optional<Choice>::has_value);
}

bool Sweep::gives(std::string_view parameter) const { return data_->grid.variation(parameter).given; }

bool Sweep::counts_samples() const { return !data_->grid.variation("samples").hidden; }

std::int64_t Sweep::batch_size(Place place) const { return chosen_count(data_->grid, &KeyIndices::batch_size, place); }

bool Sweep::rereads_samples(Place place) const {
  const Grid& grid = data_->grid;
  const bool guided = grid.kicked[solver_of(place)] && chosen(grid, &KeyIndices::kick_size, place).scalar > 0 &&
                      KickKind(std::get<std::size_t>(chosen(grid, &KeyIndices::kick, place).datum)) == KickKind::guided;
  return guided || !algorithm_in(chosen(grid, &KeyIndices::algorithm, place)).is_online();
}

std::int64_t Sweep::budget(Place place) const {
  const Grid& grid = data_->grid;
  return chosen_count(grid, &KeyIndices::samples, place) +
         chosen_count(grid, &KeyIndices::iterations, place) * chosen_count(grid, &KeyIndices::batch_size, place);
}

RunKey Sweep::run_key(Place place) const {
  const Grid& grid = data_->grid;
  RunKey key;
  visit_parameters(grid, place, [&](const Parameter& parameter, const Variation& variation) {
    if (parameter.role != Role::judging) add_to_key(key, grid.choice(variation, place).digest);
  });
  return with_judging(key, *this, grid, place, budget(place) / chosen_count(grid, &KeyIndices::batch_size, place));
}

RunKey Sweep::problem_key(Place place) const {
  RunKey key;
  visit_parameters(data_->grid, place, [&](const Parameter& parameter, const Variation& variation) {
    if (parameter.role == Role::problem) add_to_key(key, data_->grid.cell_choice(variation, place).digest);
  });
  return key;
}

RunKey Sweep::contest_key(Place place) const {
  RunKey key = problem_key(place);
  visit_parameters(data_->grid, place, [&](const Parameter& parameter, const Variation& variation) {
    if (parameter.role == Role::start) add_to_key(key, data_->grid.cell_choice(variation, place).digest);
  });
  return with_judging(key, *this, data_->grid, place, budget(place));
}

std::vector<std::pair<RunKey, Place>> Sweep::places_by_key() const {
  std::vector<std::pair<RunKey, Place>> places;
  places.reserve(place_count());
  for (Place place = 0; place < place_count(); ++place) {
    if (!excluded(place)) places.emplace_back(run_key(place), place);
  }
  std::sort(places.begin(), places.end());
  return places;
}

}  // namespace icasweep
