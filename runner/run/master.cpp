#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "experiments/text/wording.hpp"
#include "runner/run/run.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/scheduling/distinct_runs.hpp"
#include "runner/scheduling/rounds.hpp"
#include "runner/scheduling/shards.hpp"

namespace icasweep {
namespace {

struct StoppedWhilePreparing : std::exception {};

// Marks the runs that go to a GPU, and says how many cells it has to leave to the CPU.
void choose_devices(const Sweep& sweep, const Backend& backend, DistinctRuns& runs, const RunHooks& hooks) {
  std::vector<bool> on_cpu(sweep.cell_count());
  for (std::int64_t run = 0; run < runs.size(); ++run) {
    RunTraits& traits = runs.traits[run];
    traits.on_gpu = backend.on_gpu(runs.families[traits.family]);
    if (traits.on_gpu) continue;
    for (const Place place : runs.places(run)) on_cpu[sweep.cell_of(place)] = true;
  }
  if (const std::int64_t cells = std::count(on_cpu.begin(), on_cpu.end(), true); cells > 0) {
    hooks.note(
        fmt::format("{} {} on the CPU: the GPU does not take recorded data, noise, drift, jumps, laws that no kurtosis "
                    "stands for, more than 8 sources, very long batches, typed scores, or any algorithm but infomax, "
                    "momentum and adam.",
                    counted(cells, "cell"), cells == 1 ? "runs" : "run"));
  }
}

int count_workers(const std::vector<Team>& teams) {
  int workers = 0;
  for (const Team& team : teams) workers += team.workers;
  return workers;
}

int count_gpus(const std::vector<Team>& teams) {
  std::set<std::string> cards;
  for (const Team& team : teams) cards.insert(team.gpu_uuid);
  return static_cast<int>(cards.size());
}

TileLimits limits_for(const Backend& backend, const std::vector<Team>& teams) {
  TileLimits limits = backend.limits;
  limits.gpus = count_gpus(teams);
  return limits;
}

// What a run has to do: a backlog, or the rounds of a sweep with `stop`.
struct Work {
  Backlog backlog;
  Rounds* rounds = nullptr;
  std::int64_t results = 0;  // at most
};

class Master {
 public:
  Master(const Sweep& sweep, const DistinctRuns& runs, const Backend& backend, Crew& crew, std::vector<Team> teams,
         ResultsWriter& writer, Work work)
      : crew_(crew),
        writer_(writer),
        teams_(std::move(teams)),
        tiles_held_(teams_.size()),
        runs_(runs),
        rounds_(work.rounds),
        scheduler_(runs_.traits, std::move(work.backlog), sweep.traces(), limits_for(backend, teams_),
                   count_workers(teams_)),
        done_(writer.preparation().counts.done()),
        pending_at_start_(work.results),
        total_(done_ + pending_at_start_) {}

  // Returns when the sweep is finished or must stop. Whatever was finished by then is committed, after a failure too.
  RunOutcome run(const RunHooks& hooks) {
    try {
      deal_and_collect(hooks);
    } catch (const std::exception&) {
      try {
        wind_up();
      } catch (const std::exception&) {  // the first failure is the one to report
      }
      throw;
    }
    wind_up();
    // A run that is computed for one cell may fill others again, so the count can run ahead.
    const auto saved = static_cast<double>(std::min(done_, total_ - (finished() ? 0 : 1)));
    return {finished(), saved / static_cast<double>(std::max<std::int64_t>(total_, 1)), tiles_finished_,
            age_.seconds()};
  }

 private:
  bool finished() const { return rounds_ != nullptr ? rounds_->finished() : scheduler_.finished(); }

  void deal_and_collect(const RunHooks& hooks) {
    constexpr double longest_wait = 0.02;  // before a stop is noticed
    Stopwatch since_progress;
    top_up_all();
    while (!finished() && !hooks.stop()) {
      if (std::optional<TileReport> report = crew_.next_report(longest_wait)) take(std::move(*report));
      commit_if_due();
      if (since_progress.seconds() < 0.2) continue;
      since_progress.restart();
      const double in_flight =
          rounds_ != nullptr ? 0 : scheduler_.share_in_flight() * static_cast<double>(pending_at_start_);
      hooks.progress({static_cast<double>(done_) + in_flight, total_ - pending_at_start_, total_, age_.seconds(),
                      scheduler_.seconds_left(),
                      rounds_ != nullptr ? std::optional(rounds_->decided_and_all()) : std::nullopt});
    }
  }

  // Every worker has a tile before any has a spare.
  void top_up_all() {
    for (const bool spares : {false, true}) {
      for (int team = 0; team < std::ssize(teams_); ++team) top_up(team, spares);
    }
  }

  // Decisions gather until their work is needed, so that the runs of a round can share their samples.
  std::optional<Tile> next_tile(bool spare) {
    if (rounds_ != nullptr && !scheduler_.has_undealt()) scheduler_.add(rounds_->due());
    if (rounds_ != nullptr && !scheduler_.has_undealt() && !spare) scheduler_.add(rounds_->ahead());
    return spare ? scheduler_.spare_tile() : scheduler_.next_tile();
  }

  // The spare tiles keep a team busy while the master writes.
  void top_up(int team, bool spares) {
    int& held = tiles_held_[team];
    for (; dealing_ && held < (spares ? 2 : 1) * teams_[team].workers; ++held) {
      const std::optional<Tile> tile = next_tile(held >= teams_[team].workers);
      if (!tile) return;
      Assignment assignment{tile->id, {}, tile->trials};
      for (const auto& places : runs_.places_by_threshold(tile->runs)) assignment.runs.push_back(places.front());
      crew_.assign(team, std::move(assignment));
    }
  }

  void take(TileReport report) {
    if (!report.finished) return scheduler_.advance(report.tile, report.share, report.seconds);
    const Tile tile = scheduler_.finish(report.tile, report.seconds);
    ++tiles_finished_;
    --tiles_held_[report.team];
    if (rounds_ != nullptr) {
      rounds_->take(tile, std::move(report.results));
      done_ = total_ - pending_at_start_ + rounds_->written();
      return finished() ? void() : top_up_all();
    }
    top_up(report.team, true);

    for (const int run : tile.runs) done_ += std::ssize(runs_.places(run)) * tile.trials.count;
    writer_.add(report.results, tile.trials, runs_.places_by_threshold(tile.runs));
  }

  // Every second, or less often on a file system so slow that syncing would take over a fifth of the master's time.
  void commit_if_due() {
    if (since_commit_.seconds() < commit_interval_) return;
    const Stopwatch commit_time;
    writer_.commit();
    commit_interval_ = std::clamp(4 * commit_time.seconds(), 1.0, 5.0);
    since_commit_.restart();
  }

  // After TERM a launcher may leave only a fraction of a second, so what is at hand is committed first.
  void wind_up() {
    constexpr double patience = 0.2;
    dealing_ = false;
    crew_.dismiss();
    writer_.commit();
    for (const Stopwatch waited; !finished() && !crew_.gone();) {
      if (std::optional<TileReport> report = crew_.next_report(0.01)) {
        take(std::move(*report));
      } else if (waited.seconds() > patience) {
        break;
      }
    }
    writer_.commit();
  }

  Crew& crew_;
  ResultsWriter& writer_;
  std::vector<Team> teams_;
  std::vector<int> tiles_held_;  // [team]
  const DistinctRuns& runs_;
  Rounds* rounds_;
  Scheduler scheduler_;
  std::int64_t done_;
  std::int64_t pending_at_start_;
  std::int64_t total_;
  std::int64_t tiles_finished_ = 0;
  bool dealing_ = true;
  Stopwatch age_;
  Stopwatch since_commit_;
  double commit_interval_ = 1;
};

std::string announcement(const std::filesystem::path& output, const Sweep& sweep, const Preparation& preparation,
                         const std::vector<Team>& teams, std::int64_t to_compute,
                         const std::optional<ShardLayout>& shard) {
  const int workers = count_workers(teams);
  std::string crew = counted(workers, "thread");
  if (teams.size() > 1) {
    crew = counted(std::ssize(teams), "MPI rank") + (workers == std::ssize(teams) ? "" : " with " + crew);
  }
  if (!teams.front().gpu_uuid.empty()) crew += " and " + counted(count_gpus(teams), "GPU");
  const std::int64_t results = sweep.place_count() * sweep.trials() - preparation.counts.with(Status::excluded);
  const char* bound = sweep.stop() ? "at most " : "";
  const std::string grid = fmt::format("{}{} × {}{}", shard ? "shard " + shard->label + " of " : "",
                                       counted(results / (sweep.solver_count() * sweep.trials()), "cell"), bound,
                                       counted(sweep.trials(), "trial"));
  if (preparation.action == Preparation::Action::create) return fmt::format("Running {} on {}.", grid, crew);
  return fmt::format("{} {} ({}) on {}: {}{} of {} to compute.",
                     preparation.action == Preparation::Action::extend ? "Extending" : "Resuming", output.string(),
                     grid, crew, bound, count_text(to_compute), counted(results, "result"));
}

Work backlog_work(const Sweep& sweep, const DistinctRuns& runs, const ResultsWriter& writer,
                  const std::optional<ShardLayout>& shard) {
  if (!shard) return {backlog_of(writer, runs, sweep.trials(), {}), nullptr, writer.preparation().counts.pending()};
  Work work{backlog_of(writer, runs, sweep.trials(), shard->trials)};
  for (int run = 0; run < runs.size(); ++run)
    work.results += work.backlog.trials_left[run] * std::ssize(runs.places(run));
  return work;
}

}  // namespace

RunOutcome run_sweep(const Sweep& sweep, const std::filesystem::path& output, const Backend& backend, Crew& crew,
                     const RunHooks& hooks, const std::optional<ShardRequest>& part) {
  if (sweep.dataset()) {
    for (const std::string& note : sweep.dataset()->notes) hooks.note("note: " + note);
  }
  DistinctRuns runs = distinct_runs(sweep);
  const std::vector<Team> teams = crew.start(sweep, runs.code_paths);
  // A stop should not hide that a file is complete.
  if (hooks.stop() && !std::filesystem::exists(output)) return {};
  const auto check_stop = [&] {
    if (hooks.stop()) throw StoppedWhilePreparing();
  };
  std::optional<StoppingRule> rule;
  if (sweep.stop()) rule.emplace(sweep, part ? part->shard : Shard());
  WriterOptions options{count_workers(teams), check_stop};
  std::optional<ShardLayout>& shard = options.shard;
  if (part) shard = layout_of(part->shard, sweep, rule ? &*rule : nullptr);
  std::optional<ResultsReader> reused;
  if (part && !part->reuse.empty()) options.imports = {&reused.emplace(part->reuse)};
  std::optional<ResultsWriter> writer;
  try {
    writer.emplace(output, sweep, teams.front().fingerprints, options);
  } catch (const StoppedWhilePreparing&) {
    return {};
  }
  const Preparation& preparation = writer->preparation();
  for (const std::string& note : preparation.notes) hooks.note(note);
  if (preparation.counts.pending() == 0) return {.finished = true, .share_saved = 1};
  if (backend.on_gpu) choose_devices(sweep, backend, runs, hooks);

  if (rule && preparation.counts.done() > 0) rule->add(ResultsReader(output));
  std::optional<Rounds> rounds;
  Work work = rule ? Work{{std::vector<std::int64_t>(runs.size()), {}},
                          &rounds.emplace(sweep, runs, *rule, *writer),
                          preparation.counts.pending()}
                   : backlog_work(sweep, runs, *writer, shard);
  if (rounds ? !rounds->finished() : work.results > 0)
    hooks.note(announcement(output, sweep, preparation, teams, work.results, shard));
  const RunOutcome outcome = Master(sweep, runs, backend, crew, teams, *writer, std::move(work)).run(hooks);
  // Another shard may want what this one does not.
  if (outcome.finished && rule && !shard) writer->skip_the_rest();
  if (std::error_code stays; outcome.finished && preparation.interim_copy && !shard)
    std::filesystem::remove(*preparation.interim_copy, stays);
  return outcome;
}

}  // namespace icasweep
