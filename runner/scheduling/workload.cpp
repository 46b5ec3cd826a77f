#include "runner/scheduling/workload.hpp"

#include <algorithm>

namespace icasweep {
namespace {

// A tile holds one family, so a GPU's tiles need a band that is longer than the writer would like.
std::int64_t band_trials(const ResultsWriter& writer, const DistinctRuns& runs) {
  constexpr std::int64_t most_bands_as_one = 64;  // a byte of status is held for each result of a band
  std::map<int, std::int64_t> gpu_runs;
  for (const RunTraits& traits : runs.traits) {
    if (traits.on_gpu) ++gpu_runs[traits.family];
  }
  std::int64_t trials = writer.band_trials();
  for (const auto& [family, count] : gpu_runs) trials = std::max(trials, TileLimits{}.gpu_solves / count);
  return std::min(trials, most_bands_as_one * writer.band_trials());
}

// Gives the blocks of the next band of trials in which the file lacks any.
class BandReader {
 public:
  BandReader(const ResultsWriter& writer, const DistinctRuns& runs, std::int64_t trials,
             std::span<const TrialRange> only)
      : writer_(writer),
        runs_(runs),
        only_(only),
        trials_(trials),
        next_trial_(writer.preparation().counts.complete_trials) {
    if (only.empty()) return;
    next_trial_ = std::max(next_trial_, std::ranges::min(only, {}, &TrialRange::first).first);
    trials_ = std::ranges::max(only, {}, &TrialRange::end).end();
  }

  // Whether the file had no results, so that its status need not be read.
  bool fresh() const { return writer_.preparation().counts.done() == 0; }

  std::vector<PendingBlock> operator()() {
    std::vector<PendingBlock> blocks;
    while (blocks.empty() && next_trial_ < trials_) blocks = read(take_band());
    return blocks;
  }

 private:
  TrialRange take_band() {
    const std::int64_t lanes = TileLimits{}.lanes;
    const std::int64_t most = band_trials_;
    const TrialRange band{next_trial_, std::min(most < lanes ? most : most / lanes * lanes, trials_ - next_trial_)};
    next_trial_ = band.end();
    return band;
  }

  std::vector<PendingBlock> read(TrialRange band) const {
    BlockList list(runs_);
    const PendingTrials pending = fresh() ? PendingTrials() : writer_.pending(band);
    for (int run = 0; run < runs_.size(); ++run) {
      const TrialRange own = only_.empty() ? band : only_[runs_.places(run).front()];
      for (const TrialRange range : fresh() ? std::vector{band} : pending.ranges(runs_.places(run))) {
        const std::int64_t first = std::max(range.first, own.first), end = std::min(range.end(), own.end());
        if (first < end) list.add(run, {first, end - first});
      }
    }
    return std::move(list.blocks);
  }

  const ResultsWriter& writer_;
  const DistinctRuns& runs_;
  std::span<const TrialRange> only_;
  std::int64_t trials_;
  std::int64_t next_trial_;
  std::int64_t band_trials_ = band_trials(writer_, runs_);
};

class PendingWork final : public Workload {
 public:
  PendingWork(const Sweep& sweep, const DistinctRuns& runs, ResultsWriter& writer, std::span<const TrialRange> only)
      : runs_(runs),
        writer_(writer),
        bands_(writer, runs, sweep.trials(), only),
        trials_left_(runs.size(), sweep.trials()) {
    if (!bands_.fresh() || !only.empty()) count_trials_left();
    for (int run = 0; run < runs.size(); ++run) to_write_ += trials_left_[run] * std::ssize(runs.places(run));
    // A run that only some of its cells lack is written to them all again, which adds no results.
    size_ = only.empty() ? writer.preparation().counts.pending() : to_write_;
  }

  Backlog backlog() const override { return {trials_left_, bands_}; }

  bool take(const Tile& tile, TileResults results) override {
    for (const int run : tile.runs) written_ += std::ssize(runs_.places(run)) * tile.trials.count;
    writer_.add(results, tile.trials, runs_.places_by_threshold(tile.runs));
    return false;
  }

  bool finished() const override { return written_ == to_write_; }
  std::int64_t size() const override { return size_; }
  std::int64_t written() const override { return written_; }

 private:
  void count_trials_left() {
    std::ranges::fill(trials_left_, 0);
    BandReader next_band = bands_;
    for (std::vector<PendingBlock> band = next_band(); !band.empty(); band = next_band()) {
      for (const PendingBlock& block : band) {
        for (const int run : block.runs) trials_left_[run] += block.trials.count;
      }
    }
  }

  const DistinctRuns& runs_;
  ResultsWriter& writer_;
  BandReader bands_;
  std::vector<std::int64_t> trials_left_;  // [run]
  std::int64_t size_ = 0;
  std::int64_t to_write_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace

void BlockList::add(int run, TrialRange trials) {
  const auto [entry, is_new] =
      block_of_.try_emplace({runs_.traits[run].family, trials.first, trials.count}, blocks.size());
  if (is_new) blocks.push_back({{}, trials});
  blocks[entry->second].runs.push_back(run);
}

std::unique_ptr<Workload> pending_trials(const Sweep& sweep, const DistinctRuns& runs, ResultsWriter& writer,
                                         std::span<const TrialRange> only) {
  return std::make_unique<PendingWork>(sweep, runs, writer, only);
}

}  // namespace icasweep
