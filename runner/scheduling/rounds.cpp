#include "runner/scheduling/rounds.hpp"

#include <algorithm>

#include "analysis/statistics/looks.hpp"

namespace icasweep {

Rounds::Rounds(const Sweep& sweep, const DistinctRuns& runs, StoppingRule& rule, ResultsWriter& writer)
    : ceiling_(sweep.trials()),
      runs_(runs),
      rule_(rule),
      writer_(writer),
      run_of_(sweep.place_count()),
      progress_(runs.size()) {
  for (int run = 0; run < runs.size(); ++run) {
    for (const Place place : runs.places(run)) run_of_[place] = run;
    const auto thresholds = runs.places_by_threshold({&run, 1});
    for (std::int64_t trial = 0; trial < rule.end_of_known(runs.places(run).front()); ++trial) {
      progress_[run].in_file.push_back(
          std::ranges::all_of(thresholds, [&](auto places) { return rule.has(places.front(), trial); }));
    }
  }
  decide();
}

void Rounds::decide() {
  for (const Place place : rule_.decide()) {
    const int run = run_of_[place];
    RunProgress& own = progress_[run];
    for (; own.wanted < rule_.wanted(place); ++own.wanted) own.unwritten += own.lacks(own.wanted) ? 1 : 0;
    raised_.insert(run);
    write_wanted(run);
  }
}

void Rounds::hand_out(int run, std::int64_t end, BlockList& list) {
  RunProgress& own = progress_[run];
  while (own.handed_out < end) {
    const std::int64_t first = own.handed_out;
    while (own.handed_out < end && own.lacks(own.handed_out) == own.lacks(first)) ++own.handed_out;
    if (own.lacks(first)) list.add(run, {first, own.handed_out - first});
  }
}

// Decisions gather until their work is needed, so that the runs of a round can share their samples.
std::vector<PendingBlock> Rounds::more(bool worker_is_idle) {
  BlockList list(runs_);
  for (const int run : std::exchange(raised_, {})) hand_out(run, progress_[run].wanted, list);
  return list.blocks.empty() && worker_is_idle ? ahead() : std::move(list.blocks);
}

// Trials that may come to be wanted: one efficient tile, of the runs that are waited for and have had the fewest.
std::vector<PendingBlock> Rounds::ahead() {
  const auto reach = [&](int run) { return progress_[run].handed_out; };
  const auto least = std::ranges::min_element(awaited_, {}, reach);
  if (least == awaited_.end()) return {};
  const RunTraits& traits = runs_.traits[*least];
  const std::int64_t first = reach(*least), solves = efficient_solves({}, traits.dimension);
  std::vector<int> alike;
  for (auto run = least;
       run != awaited_.end() && runs_.traits[*run].family == traits.family && std::ssize(alike) < solves; ++run) {
    if (reach(*run) == first) alike.push_back(*run);
  }
  const std::int64_t trials = std::max(vector_solves({}, traits), solves / std::ssize(alike));
  BlockList list(runs_);
  for (const int run : alike) hand_out(run, std::min({ceiling_, round_after(first), first + trials}), list);
  return std::move(list.blocks);
}

bool Rounds::take(const Tile& tile, TileResults results) {
  const auto done = std::make_shared<const FinishedTile>(
      FinishedTile{std::move(results), tile.trials, runs_.places_by_threshold(tile.runs)});
  std::size_t threshold = 0;
  for (const int run : tile.runs) {
    progress_[run].held.push_back({done, threshold, tile.trials.first});
    threshold += runs_.traits[run].thresholds;
    write_wanted(run);
  }
  for (std::size_t index = 0; const TrialSummary& result : done->results.summaries) {
    rule_.add(done->places[index % threshold].front(), tile.trials.first + static_cast<std::int64_t>(index / threshold),
              result);
    ++index;
  }
  decide();
  return !finished();
}

void Rounds::write_wanted(int run) {
  RunProgress& own = progress_[run];
  for (auto& [tile, first_threshold, next] : own.held) {
    const TrialRange part{next, std::min(own.wanted, tile->trials.end()) - next};
    if (part.count <= 0) continue;
    for (int threshold = 0; threshold < runs_.traits[run].thresholds; ++threshold)
      writer_.add(tile->results, tile->trials, tile->places, first_threshold + threshold, part);
    next = part.end();
    own.unwritten -= part.count;
    written_ += part.count * std::ssize(runs_.places(run));
  }
  std::erase_if(own.held, [](const HeldResults& held) { return held.next == held.tile->trials.end(); });
  if (own.unwritten > 0) {
    awaited_.insert(run);
  } else {
    awaited_.erase(run);
  }
}

}  // namespace icasweep
