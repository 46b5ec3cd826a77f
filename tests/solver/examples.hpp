#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "icasweep/tile.hpp"

namespace icasweep::examples {

// Example 1, 2 or 3 of He and Xin: the unperturbed run, then the perturbed one.
inline std::vector<Run> paper(int number) {
  Run run;
  run.options.threshold = 0.01;
  KickOptions kick;
  if (number == 1) {
    run.problem.mixing = Eigen::MatrixXd{{1, 1}, {-1, 1}};
    run.problem.source_variance = {1.0 / 3};
    kick.decay = Schedule([](std::int64_t k) { return 1 / static_cast<double>(k * k); });
  } else if (number == 2) {
    run.problem.mixing = Eigen::MatrixXd{{1, -4}, {1, 1}};
    run.options.whiteness = true;
    run.options.step_size = 0.002;
  } else {
    run.problem.mixing = Eigen::MatrixXd{{1, 1, 0.1}, {-1, 1, 0.2}, {0.1, 0.2, 1}};
  }
  std::vector<Run> runs{run, run};
  runs[1].options.kick = kick;
  return runs;
}

struct Shape {
  int dimension;
  std::int64_t batch_size;
};
// Each way of making the update: in registers, from moments, blocked, in slices, wide, and of low rank.
inline const std::vector<Shape> shapes{{2, 1},  {2, 10}, {2, 37}, {3, 1},   {3, 10},  {4, 7},
                                       {4, 21}, {5, 1},  {5, 35}, {6, 3},   {7, 10},  {8, 10},
                                       {9, 4},  {11, 9}, {17, 1}, {17, 10}, {33, 10}, {42, 33}};

// The unperturbed run and one for each kind of kick, varied in everything else that runs of a family can differ in.
inline std::vector<Run> varied_runs(Shape shape, Score score, bool whiteness, std::size_t kick_kinds) {
  static const Schedule slow_decay([](std::int64_t n) { return 1 / (1 + static_cast<double>(n) / 20); });
  static const Schedule fractional_times([](std::int64_t k) { return 3.4 * static_cast<double>(k); });
  const int d = shape.dimension;
  std::vector<Run> runs(1 + kick_kinds);
  for (std::size_t r = 0; r < runs.size(); ++r) {
    auto& [problem, options] = runs[r];
    const std::size_t turn = r + d + static_cast<std::size_t>(score);
    problem.mixing = RandomMixing{d, 1.0 + r};
    if (r == 0) problem.mixing = Eigen::MatrixXd(Eigen::MatrixXd::Identity(d, d).array() + 0.3 / d);
    problem.source_kurtosis.clear();
    for (int j = 0; j < d; ++j) problem.source_kurtosis.push_back(std::array{-1.2, 0.0, -1.5, -2.0}[j % 4]);
    problem.source_variance = {0.5 + 0.25 * r};
    options.step_size = 0.02 / d * (1 + 0.1 * r);
    options.batch_size = shape.batch_size;
    options.iterations = d > 8 ? 12 : 40;
    options.score = score;
    options.whiteness = whiteness;
    options.threshold = 0.1 * d;
    if (r > 0) options.initial = static_cast<Start>(turn % 3);
    if (turn % 2 == 1) options.step_decay = slow_decay;
    if (turn % 4 == 2) options.max_norm = 0.9 * std::sqrt(d);
    if (r == 0) continue;
    options.kick = KickOptions{static_cast<KickKind>(r - 1), static_cast<KickNoise>(turn % 3), 0.5 / d};
    if (turn % 2 == 0) options.kick->times = fractional_times;
  }
  return runs;
}

// Compares bytes, so that NaN equals NaN.
inline bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0);  // NOLINT
}

inline bool same_bits(const TileResults& a, const TileResults& b) {
  const auto same_trace = [](const auto& x, const auto& y) {
    return x.first == y.first && same_bits(x.second, y.second);
  };
  return a.summaries == b.summaries && std::ranges::equal(a.traces, b.traces, same_trace);
}

inline std::vector<Run> in_double(std::vector<Run> runs) {
  for (Run& run : runs) run.options.precision = Precision::full;
  return runs;
}

// With the algorithm's first constant away from its default in the last run. Only ORICA's first steps are so long that
// rounding would grow without bound, so it gets shorter ones.
inline std::vector<Run> with_algorithm(std::vector<Run> runs, const std::string& name) {
  const AlgorithmFacts& facts = algorithms()[algorithm_number(name)];
  for (Run& run : runs) {
    run.options.algorithm = name;
    run.options.whiteness = facts.has_rule ? run.options.whiteness : facts.whitens;
    if (name == "orica") run.options.constants["orica_forgetting"] = 0.02 / run.problem.dimension();
  }
  if (!facts.constants.empty()) runs.back().options.constants[std::string(facts.constants.back().name)] = 0.5;
  return runs;
}

// Each run, followed by as many copies as its place in the list, which have other thresholds.
inline std::vector<Run> with_more_thresholds(const std::vector<Run>& runs) {
  std::vector<Run> all;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    all.push_back(runs[r]);
    for (std::size_t copy = 1; copy <= r; ++copy) {
      all.push_back(runs[r]);
      all.back().options.threshold =
          copy == 2 ? std::nullopt : std::optional(0.25 * copy * runs[r].problem.dimension());
    }
  }
  return all;
}

// One measure of one run, over all the trials of a tile, in ascending order.
inline std::vector<double> sorted(const TileResults& results, std::size_t run, std::size_t runs,
                                  double TrialSummary::* measure) {
  std::vector<double> values;
  for (std::size_t i = run; i < results.summaries.size(); i += runs) values.push_back(results.summaries[i].*measure);
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace icasweep::examples
