#include "runner/run/master.hpp"

#include <algorithm>

namespace icasweep {

Master::Master(const DistinctRuns& runs, Workload& workload, Scheduler scheduler, WorkerPool& pool,
               std::vector<WorkerProcess> processes, ResultsWriter& writer)
    : runs_(runs),
      workload_(workload),
      scheduler_(std::move(scheduler)),
      pool_(pool),
      processes_(std::move(processes)),
      tiles_held_(processes_.size()),
      writer_(writer),
      done_before_(writer.preparation().counts.done()) {}

RunOutcome Master::run(const RunHooks& hooks) {
  try {
    assign_and_collect(hooks);
  } catch (const std::exception&) {
    try {
      drain();
    } catch (const std::exception&) {  // the first failure is the one to report
    }
    throw;
  }
  drain();
  // A run that is computed for one cell may fill others again, so the count can run ahead.
  const std::int64_t total = done_before_ + workload_.size();
  const std::int64_t saved = std::min(done_before_ + workload_.written(), total - (workload_.finished() ? 0 : 1));
  return {workload_.finished(), static_cast<double>(saved) / static_cast<double>(std::max<std::int64_t>(total, 1)),
          tiles_finished_, age_.seconds()};
}

void Master::assign_and_collect(const RunHooks& hooks) {
  constexpr double longest_wait = 0.02;  // before a stop is noticed
  Stopwatch since_progress;
  refill_all();
  while (!workload_.finished() && !hooks.stop()) {
    if (std::optional<TileReport> report = pool_.next_report(longest_wait)) take(std::move(*report));
    commit_if_due();
    if (since_progress.seconds() < 0.2) continue;
    since_progress.restart();
    hooks.progress(progress());
  }
}

Progress Master::progress() const {
  Progress now{static_cast<double>(done_before_ + workload_.written()),
               done_before_,
               done_before_ + workload_.size(),
               age_.seconds(),
               scheduler_.seconds_left(),
               workload_.decided_and_all()};
  if (!now.decided_and_all) now.done += scheduler_.share_in_flight() * static_cast<double>(workload_.size());
  return now;
}

// A spare tile for each worker keeps it busy while the master writes.
void Master::refill(int process, bool with_spares) {
  const int workers = processes_[process].workers;
  for (int& held = tiles_held_[process]; !draining_ && held < (with_spares ? 2 : 1) * workers; ++held) {
    const bool is_spare = held >= workers;
    if (!scheduler_.has_unassigned()) scheduler_.add(workload_.more(!is_spare));
    const std::optional<Tile> tile = is_spare ? scheduler_.spare_tile() : scheduler_.next_tile();
    if (!tile) return;
    Assignment assignment{tile->id, {}, tile->trials};
    for (const auto& places : runs_.places_by_threshold(tile->runs)) assignment.runs.push_back(places.front());
    pool_.assign(process, std::move(assignment));
  }
}

// Every worker has a tile before any has a spare.
void Master::refill_all() {
  for (const bool with_spares : {false, true}) {
    for (int process = 0; process < std::ssize(processes_); ++process) refill(process, with_spares);
  }
}

void Master::take(TileReport report) {
  if (!report.finished) return scheduler_.advance(report.tile, report.share, report.seconds);
  ++tiles_finished_;
  --tiles_held_[report.process];
  if (workload_.take(scheduler_.finish(report.tile, report.seconds), std::move(report.results))) {
    refill_all();
  } else {
    refill(report.process, true);
  }
}

// Every second, or less often on a file system so slow that syncing would take over a fifth of the master's time.
void Master::commit_if_due() {
  if (since_commit_.seconds() < commit_interval_) return;
  const Stopwatch commit_time;
  writer_.commit();
  commit_interval_ = std::clamp(4 * commit_time.seconds(), 1.0, 5.0);
  since_commit_.restart();
}

// After TERM a launcher may leave only a fraction of a second, so what is at hand is committed first.
void Master::drain() {
  constexpr double longest_wait = 0.2;
  draining_ = true;
  pool_.shut_down();
  writer_.commit();
  for (const Stopwatch waited; !workload_.finished() && !pool_.has_shut_down();) {
    if (std::optional<TileReport> report = pool_.next_report(0.01)) {
      take(std::move(*report));
    } else if (waited.seconds() > longest_wait) {
      break;
    }
  }
  writer_.commit();
}

}  // namespace icasweep
