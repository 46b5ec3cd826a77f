#include "icasweep/fingerprint.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>
#include <sstream>

#include "tests/solver/examples.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

// Each algorithm, score, rule, kick, way of updating, kind of law and judge, in one combination or more.
std::set<CodePath> some_code_paths() {
  std::set<CodePath> paths;
  for (std::size_t turn = 0; turn < examples::shapes.size(); ++turn) {
    const examples::Shape shape = examples::shapes[turn];
    const auto score = static_cast<Score>(shape.dimension <= 4 && turn % 2 == 0 ? 0 : turn % 4);
    std::vector<Run> runs = examples::varied_runs(shape, score, turn % 3 == 0, kick_kind_names.size());
    if (turn % 5 == 3) runs = examples::with_algorithm(runs, "momentum");
    if (turn % 5 == 4 && turn < 10) runs = examples::with_algorithm(runs, turn == 4 ? "adam" : "easi");
    if (turn == 1) runs = examples::with_algorithm(runs, "mm");
    if (turn == 7) runs = examples::with_algorithm(runs, "orica");
    if (turn == 10 || turn == 11) runs = examples::with_algorithm({runs[0]}, turn == 10 ? "fastica" : "picard");
    for (Run& run : runs) {
      if (turn % 6 == 5) run.problem.source_kurtosis = {100};
      if (turn % 7 >= 5)
        run.problem.samples = std::make_shared<SampleSet>(SampleSet{shape.dimension, 64, turn % 7 == 6 ? 32 : 0, {}});
      if (run.problem.judge() == Judge::held_out) run.problem.source_variance = {1};
      paths.emplace(run);
      run.options.precision = Precision::full;
      paths.emplace(run);
    }
  }
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    paths.emplace(Run{{ConvolutiveMixing{2}}, {.precision = precision}});
    paths.emplace(Run{{ConvolutiveMixing{5}}, {.kick = KickOptions{KickKind::rotation}, .precision = precision}});
  }
  paths.emplace(Run{{RandomMixing{3}}, {.algorithm = "saddle_kick"}});
  return paths;
}

// If this fails, the solver computes other numbers than it did, and files that were begun earlier will not resume. If
// that is meant, say so in the changelog and copy the new fingerprints.txt from the folder in which this test ran.
TEST_CASE("the solver's numbers have not drifted") {
  std::string lines;
  for (const CodePath& path : some_code_paths()) lines += fmt::format("{} {}\n", path.fingerprint(), path.name());
  std::ostringstream golden;
  golden << std::ifstream(ICASWEEP_SOURCE_DIR "/tests/solver/fingerprints.txt").rdbuf();
  if (lines != golden.str()) std::ofstream("fingerprints.txt") << lines;
  CHECK(lines == golden.str());
}

TEST_CASE("a code path's probes take that path, and its name and fingerprint are its own") {
  std::set<std::string> names, fingerprints;
  for (const CodePath& path : some_code_paths()) {
    CAPTURE(path.name());
    CHECK(CodePath(path.probes().front().front()).name() == path.name());
    CHECK(names.insert(path.name()).second);
    CHECK(fingerprints.insert(path.fingerprint()).second);
  }
}

TEST_CASE("the probes have a late guided kick that moves W, and one that leaves it to the updates") {
  for (std::size_t score = 0; score < score_names.size(); ++score) {
    CAPTURE(score);
    Run guided = examples::paper(1)[1];
    guided.options.kick->kind = KickKind::guided;
    guided.options.score = static_cast<Score>(score);

    std::set<bool> moved;
    const std::vector<std::vector<Run>> probes = CodePath(guided).probes();
    for (const auto& [problem, options] : probes.back()) {
      solve(problem, options, {1, 0}, [&](const Iterate& now) {
        if (now.kick > 0 && now.iteration == 17) moved.insert(!now.kick_change.isZero(0));
      });
    }
    CHECK(moved.size() == 2);
  }
}

TEST_CASE("sizes and settings do not change a run's code path") {
  const Run run = examples::paper(1)[1];
  Run other = run;
  other.problem.mixing = RandomMixing{2, 100};
  other.options = {.step_size = 0.3, .batch_size = 1000, .iterations = 7, .kick = KickOptions{.size = 5}};
  CHECK(CodePath(other) == CodePath(run));
  other.options.batch_size = 2;
  CHECK(CodePath(other) != CodePath(run));
}

}  // namespace
}  // namespace icasweep
