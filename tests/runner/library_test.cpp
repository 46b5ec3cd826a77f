#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "analysis/summary/summary.hpp"
#include "runner/run/run.hpp"
#include "runner/run/thread_pool.hpp"
#include "runner/status.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

TEST_CASE("a program can run, stop, continue and summarise a sweep, and keeps its own signal handlers") {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("icasweep-library-test-{}.h5", ::getpid());
  const Sweep sweep = parse_sweep(R"({"trials": 64, "fixed": {"mixing": [[1, 1], [-1, 1]], "step_size": 0.004}})");
  const auto usual_handler = std::signal(SIGUSR1, SIG_IGN);

  // Its tiles never end, so only the hooks can end the run.
  Backend endless;
  endless.solve = [](auto, auto, auto, const auto&, const KeepGoing& keep_going) -> std::optional<TileResults> {
    while (keep_going(0)) std::this_thread::yield();
    return std::nullopt;
  };
  std::optional<Progress> seen;
  const RunHooks hooks{.progress = [&](const Progress& progress) { seen = progress; },
                       .stop = [&] { return seen ? std::optional<std::string>("by the test") : std::nullopt; }};
  ThreadPool stopped(1, endless);
  CHECK_FALSE(run_sweep(sweep, file, endless, stopped, hooks).finished);
  CHECK(seen.value().total == 128);
  CHECK(read_status(file).state() == "stopped");

  ThreadPool pool(2, {});
  CHECK(run_sweep(sweep, file, {}, pool).finished);
  CHECK(SweepSummary(ResultsReader(file)).all.front().verdict == Verdict::helps);
  CHECK(std::signal(SIGUSR1, usual_handler) == SIG_IGN);
  std::filesystem::remove(file);
}

TEST_CASE("details that are read again equal those that were kept") {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("icasweep-details-test-{}.h5", ::getpid());
  // More cells than are read at once.
  const Sweep sweep = parse_sweep(R"({"trials": 3, "iterations": 60, "threshold": 0.3,
      "solvers": {"plain": {}, "kicked": {"kicks": true}, "turned": {"kick": "rotation"}},
      "fixed": {"mixing": [[1, 1], [-1, 1]]}, "grid": {"step_size": {"geomspace": [0.03, 0.1, 2100]}}})");
  ThreadPool pool(1, {});
  run_sweep(sweep, file, {}, pool);
  const ResultsReader results(file);
  std::array<std::string, 2> tables;
  for (const bool reads_again : {false, true}) {
    SummaryOptions options;
    options.needs_few_details = reads_again;
    const SweepSummary summary(results, options);
    CHECK((summary.all.front().baseline().details == nullptr) == reads_again);
    TextOutput out(tables[reads_again]);
    write_summary_csv(results, summary, out);
  }
  CHECK(std::ranges::count(tables[0], '\n') == 1 + 2 * 2100);
  CHECK((tables[0] == tables[1]));
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace icasweep
