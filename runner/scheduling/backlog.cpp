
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
  BandReader(const ResultsWriter& writer, const DistinctRuns& runs, std::int64_t trials)
      : writer_(writer), runs_(runs), trials_(trials), next_trial_(writer.preparation().counts.complete_trials) {}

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
    std::vector<PendingBlock> blocks;
    std::map<std::tuple<int, std::int64_t, std::int64_t>, std::size_t> block_of;
    const auto add = [&](int run, TrialRange range) {
      const auto [entry, is_new] =
          block_of.try_emplace({runs_.traits[run].family, range.first, range.count}, blocks.size());
      if (is_new) blocks.push_back({{}, range});
      blocks[entry->second].runs.push_back(run);
    };
    if (fresh()) {
      for (int run = 0; run < runs_.size(); ++run) add(run, band);
      return blocks;
    }
    const PendingTrials pending = writer_.pending(band);
    for (int run = 0; run < runs_.size(); ++run) {
      for (const TrialRange range : pending.ranges(runs_.places(run))) add(run, range);
    }
    return blocks;
  }

  const ResultsWriter& writer_;
  const DistinctRuns& runs_;
  std::int64_t trials_;
  std::int64_t next_trial_;
  std::int64_t band_trials_ = band_trials(writer_, runs_);
};

}  // namespace

Backlog backlog_of(const ResultsWriter& writer, const DistinctRuns& runs, std::int64_t trials) {
  const BandReader reader(writer, runs, trials);
  if (reader.fresh()) return {std::vector<std::int64_t>(runs.size(), trials), reader};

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
