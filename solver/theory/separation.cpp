#include "solver/theory/separation.hpp"

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>

#include "solver/theory/score_form.hpp"

namespace icasweep::theory {
namespace {

// Only the sixth moment needs the rule, so stability is decided exactly.
Output cubic_output(const LawRule& law, bool whiteness) {
  const double fourth = law.kurtosis() + 3;
  const double variance = whiteness ? 1 : 1 / std::sqrt(fourth);
  const double correlation = fourth * variance * variance;
  return {.scale = std::sqrt(variance),
          .kappa = -law.kurtosis() * variance * variance,
          .slope = 3 * variance,
          .correlation = correlation,
          .power = law.mean([&](double s) { return std::pow(variance * s * s, 3); }),
          .scale_rate = whiteness ? 2.0 : 4.0,
          .energy = correlation / 4};
}

// The λ with E f(λs) λs = 1. There is exactly one for a built-in score, whose y f(y) rises from 0 without bound. For a
// formula this is the first, or NaN.
double equilibrium_scale(const LawRule& law, const ScoreForm& f) {
  const auto residual = [&](double scale) {
    return law.mean([&](double s) { return f.value(scale * s) * scale * s; }) - 1;
  };
  std::uintmax_t evaluations = 100;
  const boost::math::tools::eps_tolerance<double> exact;
  if (f.formula != nullptr) {
    double low = 1e-4;
    while (low < 1e4 && !(residual(low) < 0 && residual(1.5 * low) >= 0)) low *= 1.5;
    return low < 1e4 ? boost::math::tools::bisect(residual, low, 1.5 * low, exact, evaluations).first : std::nan("");
  }
  return boost::math::tools::bracket_and_solve_root(residual, 1.5, 2.0, true, exact, evaluations).first;
}

Output output_by_quadrature(const LawRule& law, const Model& model, int sign = 1) {
  const auto& [laws, score, whiteness, formula] = model;
  const ScoreForm f = formula ? ScoreForm{score, 0, 1, formula.get()} : score_form(score, sign);
  Output output{.scale = whiteness ? 1 : equilibrium_scale(law, f), .sign = sign};
  if (std::isnan(output.scale)) return {output.scale, sign, output.scale, output.scale};
  for (const auto& [source, weight] : law.nodes()) {
    const double y = output.scale * source;
    const double value = f.value(y);
    const double slope = f.slope(y);
    output.slope += weight * slope;
    output.correlation += weight * value * y;
    output.power += weight * value * value;
    output.scale_rate += weight * (slope * y + value) * y;
    output.energy += weight * f.energy(y);
  }
  if (whiteness) output.scale_rate = 2;
  const double variance = output.scale * output.scale;
  // Stein's identity makes κ vanish for a Gaussian; quadrature would leave it a sign.
  if (law.is_gaussian()) output.slope = output.correlation / variance;
  output.kappa = law.is_gaussian() ? 0 : output.slope * variance - output.correlation;
  // The extended score starts with +, and the statistic that turns its sign is this κ.
  return score == Score::extended && sign > 0 && output.kappa < 0 ? output_by_quadrature(law, model, -1) : output;
}

// F_ij = f(y_i) y_j
OutputPair plain_pair(const Output& i, const Output& j) {
  const double variance_i = i.scale * i.scale;
  const double variance_j = j.scale * j.scale;
  OutputPair pair;
  pair.drift << i.slope * variance_j, 1, 1, j.slope * variance_i;
  pair.noise << i.power * variance_j, 1, 1, j.power * variance_i;
  const double spread = std::hypot((pair.drift(0, 0) - pair.drift(1, 1)) / 2, 1.0);
  pair.slow_rate = pair.drift.trace() / 2 - spread;
  pair.fast_rate = pair.drift.trace() / 2 + spread;
  return pair;
}

// F_ij = v + u and F_ji = v - u, with v = y_i y_j and u = f(y_i) y_j - y_i f(y_j)
OutputPair white_pair(const Output& i, const Output& j) {
  const double forward = i.slope - j.correlation;
  const double backward = j.slope - i.correlation;
  const double uu = i.power + j.power - 2 * i.correlation * j.correlation;
  const double uv = i.correlation - j.correlation;
  OutputPair pair;
  pair.drift << 1 + forward, 1 - backward, 1 - forward, 1 + backward;
  pair.noise << 1 + 2 * uv + uu, 1 - uu, 1 - uu, 1 - 2 * uv + uu;
  pair.slow_rate = std::min(2.0, i.kappa + j.kappa);
  pair.fast_rate = std::max(2.0, i.kappa + j.kappa);
  return pair;
}

}  // namespace

bool Separation::exists() const {
  return std::ranges::all_of(outputs, [](const Output& output) { return std::isfinite(output.kappa); });
}

bool Separation::stable() const { return std::ranges::all_of(pairs, &OutputPair::stable); }

double Separation::step_limit() const {
  double fastest = 0;
  for (const Output& output : outputs) fastest = std::max(fastest, output.scale_rate);
  for (const OutputPair& pair : pairs) fastest = std::max(fastest, pair.fast_rate);
  return 2 / fastest;
}

std::vector<double> Separation::eigenvalues() const {
  std::vector<double> values;
  values.reserve(outputs.size() * outputs.size());
  for (const Output& output : outputs) values.push_back(-output.scale_rate);
  for (const OutputPair& pair : pairs) {
    values.insert(values.end(), static_cast<std::size_t>(pair.count), -pair.slow_rate);
    values.insert(values.end(), static_cast<std::size_t>(pair.count), -pair.fast_rate);
  }
  std::ranges::sort(values);
  return values;
}

double Separation::contrast() const {
  double sum = 0;
  for (const Output& output : outputs) sum += std::log(output.scale) - output.energy;
  return sum;
}

const Output& SeparationFinder::output(const Law& source, const Model& model) {
  const std::tuple key{source, model.score, model.whiteness, model.formula};
  if (const auto known = outputs_.find(key); known != outputs_.end()) return known->second;
  const LawRule& law = rules_.try_emplace(source, source, accuracy_).first->second;
  return outputs_[key] =
             model.score == Score::cubic ? cubic_output(law, model.whiteness) : output_by_quadrature(law, model);
}

Separation SeparationFinder::operator()(const Model& model) {
  Separation separation;
  std::map<Law, std::vector<int>> sources_by_law;
  for (int source = 0; source < model.dimension(); ++source) {
    separation.outputs.push_back(output(model.laws[source], model));
    sources_by_law[model.laws[source]].push_back(source);
  }
  const auto add_pair = [&](int one, int other, std::size_t count) {
    const auto [i, j] = std::minmax(one, other);
    OutputPair pair = (model.whiteness ? white_pair : plain_pair)(separation.outputs[i], separation.outputs[j]);
    pair.first = i;
    pair.second = j;
    pair.count = static_cast<double>(count);
    separation.pairs.push_back(pair);
  };
  for (auto law = sources_by_law.begin(); law != sources_by_law.end(); ++law) {
    const std::vector<int>& alike = law->second;
    if (alike.size() > 1) add_pair(alike[0], alike[1], alike.size() * (alike.size() - 1) / 2);
    for (auto other = std::next(law); other != sources_by_law.end(); ++other) {
      add_pair(alike[0], other->second[0], alike.size() * other->second.size());
    }
  }
  return separation;
}

}  // namespace icasweep::theory
