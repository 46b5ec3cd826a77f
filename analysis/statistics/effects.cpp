#include "analysis/statistics/effects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <unordered_map>

namespace icasweep {
namespace {

// A number with more values than this, as in a Sobol design, is taken in ranges that hold equally many.
constexpr std::size_t most_levels = 12;
constexpr std::size_t range_count = 8;

struct Levels {
  std::vector<std::string> labels;
  std::vector<std::size_t> of_value;
  std::vector<double> position;  // of each value: from 0 to 1 among numbers, and far from the others among labels
};

Levels levels_of(const Coordinate& coordinate) {
  // Numbers go in ascending order, and other values as they first appear.
  const bool numeric = coordinate.numeric();
  std::map<std::string_view, double> first_seen;
  std::map<double, std::vector<std::size_t>> distinct;
  for (std::size_t index = 0; index < coordinate.values.size(); ++index) {
    const Value& value = coordinate.values[index];
    distinct[numeric ? *value.number : first_seen.try_emplace(value.label, index).first->second].push_back(index);
  }

  const bool in_ranges = numeric && distinct.size() > most_levels;
  Levels levels{{}, std::vector<std::size_t>(coordinate.values.size()), std::vector<double>(coordinate.values.size())};
  std::size_t rank = 0;
  double range_start = 0;
  for (const auto& [key, indices] : distinct) {
    const std::size_t level = in_ranges ? rank * range_count / distinct.size() : rank;
    ++rank;
    if (level == levels.labels.size()) {
      levels.labels.push_back(coordinate.values[indices.front()].label);
      range_start = key;
    } else {
      levels.labels.back() = fmt::format("{:.3g} to {:.3g}", range_start, key);
    }
    for (const std::size_t index : indices) {
      levels.of_value[index] = level;
      levels.position[index] = static_cast<double>(rank) / static_cast<double>(numeric ? distinct.size() : 1);
    }
  }
  return levels;
}

using Outcomes = std::unordered_map<Place, double>;

// What is left of the variance when every other axis is held.
double variance_along(const GridParameter& axis, const std::vector<Observation>& observations) {
  std::unordered_map<Place, std::array<double, 3>> lines;  // count, sum, and sum of squares
  for (const auto& [place, outcome] : observations) {
    auto& [count, sum, squares] = lines[place - static_cast<Place>(axis.index_in(place)) * axis.stride];
    count += 1, sum += outcome, squares += outcome * outcome;
  }
  double within = 0;
  for (const auto& [start, line] : lines) within += line[2] - line[1] * line[1] / line[0];
  return within / static_cast<double>(observations.size());
}

// No two points of a design differ in one member alone, so each is paired with the nearest in all the members that are
// `held`. Half the mean square of the differences is what is left of the variance (Broto, Bachoc and Depecker, 2020).
double variance_among_neighbours(const GridParameter& axis, const std::vector<const Levels*>& held,
                                 const std::vector<Observation>& observations, const Outcomes& outcomes) {
  constexpr std::size_t most_pairs = 1000;
  double squares = 0, pairs = 0;
  for (std::size_t turn = 0; turn < std::min(observations.size(), most_pairs); ++turn) {
    const auto& [place, outcome] = observations[turn * std::max(observations.size(), most_pairs) / most_pairs];
    const auto point = static_cast<Place>(axis.index_in(place));
    std::pair nearest(never, outcome);
    for (Place other = 0; other < static_cast<Place>(axis.size()); ++other) {
      double distance = 0;
      for (const Levels* member : held) distance += std::pow(member->position[other] - member->position[point], 2);
      if (other == point || distance >= nearest.first) continue;
      if (const auto found = outcomes.find(place + (other - point) * axis.stride); found != outcomes.end())
        nearest = {distance, found->second};
    }
    squares += std::pow(nearest.second - outcome, 2) / 2;
    ++pairs;
  }
  return squares / pairs;
}

// The outcomes as a sum of one term for each axis, fitted by least squares. Where cells are missing, plain means would
// credit an axis with the effects of those that are excluded along with it.
struct AdditiveFit {
  std::vector<std::vector<double>> terms;  // [axis][point]
  std::vector<Observation> residuals;

  AdditiveFit(const std::vector<GridParameter>& parameters, std::vector<Observation> centred, double variance)
      : terms(parameters.back().axis + 1), residuals(std::move(centred)) {
    for (int round = 0; round < 30; ++round) {
      double largest_change = 0;
      for (const GridParameter& axis : parameters) {
        if (!axis.is_member) largest_change = std::max(largest_change, refit(axis));
      }
      if (largest_change < 1e-6 * std::sqrt(variance)) break;
    }
  }

  double refit(const GridParameter& axis) {
    std::vector<double> changes(axis.size()), counts(axis.size());
    for (const auto& [place, residual] : residuals) {
      changes[axis.index_in(place)] += residual;
      ++counts[axis.index_in(place)];
    }
    terms[axis.axis].resize(axis.size());
    for (auto [term, change, count] : std::views::zip(terms[axis.axis], changes, counts))
      term += change /= std::max(count, 1.0);
    for (auto& [place, residual] : residuals) residual -= changes[axis.index_in(place)];
    return std::ranges::max(changes | std::views::transform([](double change) { return std::abs(change); }));
  }
};

// All but the total share.
Effect own_effect(const GridParameter& parameter, const Levels& levels, const AdditiveFit& fit, double variance) {
  std::vector<double> sums(levels.labels.size()), counts(sums.size());
  for (const Observation& one : fit.residuals) {
    const std::size_t point = parameter.index_in(one.place);
    sums[levels.of_value[point]] += fit.terms[parameter.axis][point];
    ++counts[levels.of_value[point]];
  }
  Effect effect;
  effect.parameter = parameter.name();
  const auto count = static_cast<double>(fit.residuals.size());
  for (std::size_t level = 0; level < sums.size(); ++level) {
    if (counts[level] == 0) continue;
    effect.levels.push_back(levels.labels[level]);
    effect.means.push_back(sums[level] / counts[level]);
    effect.own_share += sums[level] * effect.means.back() / count / variance;
  }
  return effect;
}

}  // namespace

std::vector<Effect> main_effects(const Sweep& sweep, std::vector<Observation> observations, bool in_logarithms) {
  for (Observation& one : observations) one.outcome = in_logarithms ? std::log(one.outcome) : one.outcome;
  if (std::ranges::adjacent_find(observations, std::not_equal_to(), &Observation::outcome) == observations.end())
    return {};
  const auto count = static_cast<double>(observations.size());
  double mean = 0, variance = 0;
  for (const Observation& one : observations) mean += one.outcome / count;
  for (Observation& one : observations) variance += std::pow(one.outcome -= mean, 2) / count;

  const std::vector<GridParameter> parameters = sweep.grid_parameters(true);
  std::vector<Levels> levels;
  levels.reserve(parameters.size());
  for (const GridParameter& parameter : parameters) levels.push_back(levels_of(*parameter.coordinate));
  const AdditiveFit fit(parameters, observations, variance);
  Outcomes outcomes;
  std::vector<Effect> effects;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const GridParameter& parameter = parameters[index];
    // The members of a short zip cannot be told apart, so only their axis gets an effect. In a long one, each member
    // does.
    const bool has_members = parameter.axis < sweep.axes().size() && !sweep.axes()[parameter.axis].members.empty();
    if (has_members && parameter.is_member != (parameter.size() > most_levels)) continue;
    Effect effect = own_effect(parameter, levels[index], fit, variance);
    if (effect.means.size() < 2) continue;
    std::vector<const Levels*> held;
    for (std::size_t other = 0; parameter.is_member && other < parameters.size(); ++other) {
      if (other != index && parameters[other].is_member && parameters[other].axis == parameter.axis)
        held.push_back(&levels[other]);
    }
    if (held.empty()) {
      effect.total_share = variance_along(parameter, observations) / variance;
    } else {
      for (std::size_t at = outcomes.size(); at < observations.size(); ++at)
        outcomes[observations[at].place] = observations[at].outcome;
      // Neighbours differ a little even when all the members are held, which is no effect of this one.
      const double without = variance_among_neighbours(parameter, held, observations, outcomes);
      held.push_back(&levels[index]);
      const double left = variance_among_neighbours(parameter, held, observations, outcomes);
      effect.total_share = left < variance ? (without - left) / (variance - left) : 0;
    }
    // Where cells are missing, or a design is small, the two estimates can cross.
    effect.own_share = std::min(effect.own_share, 1.0);
    effect.total_share = std::clamp(effect.total_share, effect.own_share, 1.0);
    for (double& level : effect.means) level = in_logarithms ? std::exp(level + mean) : level + mean;
    effects.push_back(std::move(effect));
  }
  std::ranges::stable_sort(effects, std::greater(), &Effect::total_share);
  return effects;
}

std::vector<Effect> effects_on_speed_up(const Sweep& sweep, const CellList& cells) {
  if (criteria_of(cells).size() > 1) return {};  // ratios of unlike measures have no common variance
  std::vector<Observation> observations;
  for (const CellSummary* cell : cells) {
    if (!std::isnan(cell->speed_up.value)) observations.emplace_back(cell->place(), cell->speed_up.value);
  }
  return main_effects(sweep, std::move(observations), true);
}

}  // namespace icasweep
