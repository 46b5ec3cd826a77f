
#include <algorithm>
#include <map>
#include <tuple>

#include "experiments/results/results_writer.hpp"
#include "runner/scheduling/distinct_runs.hpp"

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

}  // namespace

void BlockList::add(int run, TrialRange trials) {
  const auto [entry, is_new] =
      block_of_.try_emplace({runs_.traits[run].family, trials.first, trials.count}, blocks.size());
  if (is_new) blocks.push_back({{}, trials});
  blocks[entry->second].runs.push_back(run);
}

Backlog backlog_of(const ResultsWriter& writer, const DistinctRuns& runs, std::int64_t trials,
                   std::span<const TrialRange> only) {
  const BandReader reader(writer, runs, trials, only);
  if (reader.fresh() && only.empty()) return {std::vector<std::int64_t>(runs.size(), trials), reader};

  std::vector<std::int64_t> trials_left(runs.size());
  BandReader counter = reader;
  for (std::vector<PendingBlock> band = counter(); !band.empty(); band = counter()) {
    for (const PendingBlock& block : band) {
      for (const int run : block.runs) trials_left[run] += block.trials.count;
    }
  }
  return {std::move(trials_left), reader};
}

}  // namespace icasweep
