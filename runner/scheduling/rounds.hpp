#pragma once

#include "analysis/statistics/stopping_rule.hpp"
#include "runner/scheduling/workload.hpp"

namespace icasweep {

// Turns what a stopping rule wants into work, and writes just that of what comes back. A worker that would wait for a
// decision runs trials ahead of it. Their results are held until they are wanted, so the file never depends on timing.
class Rounds final : public Workload {
 public:
  // The rule has the file's results. The arguments must outlive this.
  Rounds(const Sweep& sweep, const DistinctRuns& runs, StoppingRule& rule, ResultsWriter& writer);

  Backlog backlog() const override { return {std::vector<std::int64_t>(runs_.size()), {}}; }
  std::vector<PendingBlock> more(bool worker_is_idle) override;
  bool take(const Tile& tile, TileResults results) override;
  bool finished() const override { return rule_.finished() && awaited_.empty(); }
  std::int64_t size() const override { return writer_.preparation().counts.pending(); }
  std::int64_t written() const override { return written_; }
  std::optional<std::pair<std::int64_t, std::int64_t>> decided_and_all() const override {
    return rule_.decided_and_all();
  }

 private:
  struct FinishedTile {
    TileResults results;
    TrialRange trials;
    std::vector<std::span<const Place>> places;
  };
  // One run's trials of a tile, from the first that is not written.
  struct HeldResults {
    std::shared_ptr<const FinishedTile> tile;
    std::size_t first_threshold;
    std::int64_t next;
  };
  struct RunProgress {
    std::vector<bool> in_file;  // at the start
    std::int64_t wanted = 0;
    std::int64_t handed_out = 0;
    std::int64_t unwritten = 0;  // wanted, and not written
    std::vector<HeldResults> held;

    bool lacks(std::int64_t trial) const { return trial >= std::ssize(in_file) || !in_file[trial]; }
  };

  void decide();
  std::vector<PendingBlock> ahead();
  void hand_out(int run, std::int64_t end, BlockList& list);
  void write_wanted(int run);

  std::int64_t ceiling_;
  const DistinctRuns& runs_;
  StoppingRule& rule_;
  ResultsWriter& writer_;
  std::vector<int> run_of_;  // [place]
  std::vector<RunProgress> progress_;
  std::set<int> raised_;   // the runs of which more is wanted, since work was last handed out
  std::set<int> awaited_;  // the runs with wanted trials that are not written
  std::int64_t written_ = 0;
};

}  // namespace icasweep
