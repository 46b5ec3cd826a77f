#include "analysis/statistics/stopping_rule.hpp"

#include <algorithm>

#include "analysis/result_blocks.hpp"
#include "analysis/statistics/looks.hpp"

namespace icasweep {

StoppingRule::StoppingRule(const Sweep& sweep, Shard shard)
    : context_{sweep, CellSummariser(sweep, misses_when_tight, sweep.criterion())},
      series_of_(sweep.place_count(), -1) {
  const bool races = sweep.stop()->race;
  std::optional<RunKey> last;
  for (const auto& [key, place] : sweep.places_by_key()) {
    if (std::exchange(last, key) != key) {
      series_.emplace_back(Series{place}).trials.reset(sweep.judge(), 0);
      if (races && !sweep.dataset() && !theory_describes(sweep.run(place))) context_.by_evidence = true;
    }
    series_of_[place] = static_cast<int>(series_.size()) - 1;
  }
  for (const std::vector<Place>& places : places_of_tests()) {
    if (context_.comparisons++ % shard.count != shard.number - 1) continue;
    std::vector<Arm> arms;
    for (const Place place : places) {
      Series& series = series_[series_of_[place]];
      arms.push_back({place, &series.trials});
      series.tests.push_back(tests_.size());
      ++series.open_tests;
      grown_.insert(series_of_[place]);
    }
    tests_.push_back({(races ? race : until_precise)(context_, std::move(arms))});
  }
}

StoppingRule::StoppingRule(const ResultsReader& results) : StoppingRule(results.sweep()) {
  add(results);
  decide();
}

// A race's settings are in the order of their runs, which the grid's order cannot change.
std::vector<std::vector<Place>> StoppingRule::places_of_tests() const {
  const Sweep& sweep = context_.sweep;
  std::vector<std::vector<Place>> lists;
  std::map<std::pair<RunKey, int>, std::map<int, Place>> races;
  for (Place place = 0; place < sweep.place_count(); ++place) {
    if (sweep.excluded(place)) continue;
    if (sweep.stop()->race) {
      races[{sweep.contest_key(place), sweep.solver_of(place)}].try_emplace(series_of_[place], place);
    } else if (sweep.solver_count() == 1 || sweep.solver_of(place) > 0) {
      lists.push_back(sweep.solver_count() == 1 ? std::vector{place} : std::vector{sweep.cell_of(place), place});
    }
  }
  for (const auto& [key, settings] : races) {
    lists.emplace_back();
    for (const auto& [series, place] : settings) lists.back().push_back(place);
  }
  return lists;
}

void StoppingRule::add(Place place, std::int64_t trial, const TrialSummary& result) {
  Series& series = series_[series_of_[place]];
  if (series.open_tests > 0) series.trials.set(trial, result);
  if (trial >= std::ssize(series.known)) series.known.resize(trial + 1);
  series.known[trial] = true;
  const std::int64_t before = series.complete;
  while (has(place, series.complete)) ++series.complete;
  if (before < series.complete && before < series.wanted) grown_.insert(series_of_[place]);
}

// A kill can leave a result in only some of its places, and it must then run again.
void StoppingRule::add(const ResultsReader& results) {
  const std::int64_t places = results.sweep().place_count();
  std::vector<bool> lacking;
  read_in_blocks(results, {0, results.sweep().cell_count()},
                 [&](std::int64_t first, const std::vector<TrialSummary>& block) {
                   for (std::int64_t row = 0; row * places < std::ssize(block); ++row) {
                     const TrialSummary* of_trial = &block[row * places];
                     lacking.assign(series_.size(), false);
                     for (Place place = 0; place < places; ++place) {
                       if (series_of_[place] >= 0 && !has_result(of_trial[place].status))
                         lacking[series_of_[place]] = true;
                     }
                     for (std::size_t index = 0; const Series& series : series_) {
                       if (!lacking[index++]) add(series.place, first + row, of_trial[series.place]);
                     }
                   }
                 });
}

bool StoppingRule::has(Place place, std::int64_t trial) const {
  const std::vector<bool>& known = series_[series_of_[place]].known;
  return trial < std::ssize(known) && known[trial];
}

void StoppingRule::advance(TestState& state, std::vector<Place>& raised) {
  const std::vector<Arm>& arms = state.test->arms;
  const auto is_ready = [&](const Arm& arm) { return series_[series_of_[arm.place]].complete >= arm.wanted; };
  while (!state.ended && std::ranges::all_of(arms, is_ready)) {
    state.ended = !state.test->decide();
    ended_ += state.ended ? 1 : 0;
    for (const Arm& arm : arms) {
      Series& series = series_[series_of_[arm.place]];
      if (arm.wanted > series.wanted) raised.push_back(arm.place);
      series.wanted = std::max(series.wanted, arm.wanted);
      // A race may yet be asked for its winner.
      if (state.ended && !context_.sweep.stop()->race && --series.open_tests == 0) series.trials = {};
    }
  }
}

std::vector<Place> StoppingRule::decide() {
  std::set<std::size_t> due;
  for (const int index : std::exchange(grown_, {}))
    due.insert(series_[index].tests.begin(), series_[index].tests.end());
  std::vector<Place> raised;
  for (const std::size_t index : due) advance(tests_[index], raised);
  return raised;
}

std::pair<std::int64_t, std::int64_t> StoppingRule::decided_and_all() const {
  std::int64_t decided = 0, all = 0;
  for (const auto& [test, ended] : tests_) {
    const auto [size, open] = test->size_and_open();
    decided += ended ? size : size - open;
    all += size;
  }
  return {decided, all};
}

std::vector<Winner> StoppingRule::winners() {
  std::vector<Winner> all;
  for (const TestState& state : tests_) {
    if (std::optional<Winner> winner = state.test->winner()) all.push_back(std::move(*winner));
  }
  return all;
}

}  // namespace icasweep
