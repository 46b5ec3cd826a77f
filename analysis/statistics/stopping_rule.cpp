#include "analysis/statistics/stopping_rule.hpp"

#include <algorithm>

#include "analysis/statistics/looks.hpp"

namespace icasweep {

// A race needs the details for their mean_ici.
Referee::Referee(const Sweep& swept)
    : sweep(swept), summarise(swept, misses_when_tight, swept.criterion(), swept.stop()->race) {}

StoppingRule::StoppingRule(const Sweep& sweep, Shard shard) : referee_(sweep), series_of_(sweep.place_count(), -1) {
  const bool races = sweep.stop()->race;
  std::optional<RunKey> last;
  for (const auto& [key, place] : sweep.places_by_key()) {
    if (std::exchange(last, key) != key) {
      series_.emplace_back(Series{place}).trials.reset(sweep.judge(), 0);
      if (races && !sweep.dataset() && !theory_describes(sweep.run(place))) referee_.by_evidence = true;
    }
    series_of_[place] = static_cast<int>(series_.size()) - 1;
  }
  for (const std::vector<Place>& field : fields()) {
    if (referee_.comparisons++ % shard.count != shard.number - 1) continue;
    std::vector<Entrant> entrants;
    for (const Place place : field) {
      Series& series = series_[series_of_[place]];
      entrants.push_back({place, &series.trials});
      series.contests.push_back(contests_.size());
      ++series.open_contests;
      grown_.insert(series_of_[place]);
    }
    contests_.push_back({(races ? race : until_precise)(referee_, std::move(entrants))});
  }
}

StoppingRule::StoppingRule(const ResultsReader& results) : StoppingRule(results.sweep()) {
  add(results);
  decide();
}

// The places of each contest. A race's settings are in the order of their runs, which the grid's order cannot change.
std::vector<std::vector<Place>> StoppingRule::fields() const {
  const Sweep& sweep = referee_.sweep;
  std::vector<std::vector<Place>> fields;
  std::map<std::pair<RunKey, int>, std::map<int, Place>> races;
  for (Place place = 0; place < sweep.place_count(); ++place) {
    if (sweep.excluded(place)) continue;
    if (sweep.stop()->race) {
      races[{sweep.contest_key(place), sweep.solver_of(place)}].try_emplace(series_of_[place], place);
    } else if (sweep.solver_count() == 1 || sweep.solver_of(place) > 0) {
      fields.push_back(sweep.solver_count() == 1 ? std::vector{place} : std::vector{sweep.cell_of(place), place});
    }
  }
  for (const auto& [key, settings] : races) {
    fields.emplace_back();
    for (const auto& [series, place] : settings) fields.back().push_back(place);
  }
  return fields;
}

void StoppingRule::add(Place place, std::int64_t trial, const TrialSummary& result) {
  Series& series = series_[series_of_[place]];
  if (series.open_contests > 0) series.trials.set(trial, result);
  if (trial >= std::ssize(series.known)) series.known.resize(trial + 1);
  series.known[trial] = true;
  const std::int64_t before = series.complete;
  while (has(place, series.complete)) ++series.complete;
  if (before < series.complete && before < series.wanted) grown_.insert(series_of_[place]);
}

// A kill can leave a result in only some of its places, and it must then run again.
void StoppingRule::add(const ResultsReader& results) {
  const Sweep& sweep = results.sweep();
  const std::int64_t places = sweep.place_count(), step = std::max<std::int64_t>(1, 32'000 / places);
  std::vector<bool> lacking;
  for (std::int64_t first = 0; first < sweep.trials(); first += step) {
    const std::vector<TrialSummary> block =
        results.read({first, std::min(step, sweep.trials() - first)}, {0, sweep.cell_count()});
    for (std::int64_t row = 0; row * places < std::ssize(block); ++row) {
      const TrialSummary* of_trial = &block[row * places];
      lacking.assign(series_.size(), false);
      for (Place place = 0; place < places; ++place) {
        if (series_of_[place] >= 0 && !has_result(of_trial[place].status)) lacking[series_of_[place]] = true;
      }
      for (std::size_t index = 0; const Series& series : series_) {
        if (!lacking[index++]) add(series.place, first + row, of_trial[series.place]);
      }
    }
  }
}

bool StoppingRule::has(Place place, std::int64_t trial) const {
  const std::vector<bool>& known = series_[series_of_[place]].known;
  return trial < std::ssize(known) && known[trial];
}

void StoppingRule::advance(Held& held, std::vector<Place>& raised) {
  const std::vector<Entrant>& entrants = held.contest->entrants;
  const auto is_ready = [&](const Entrant& entrant) {
    return series_[series_of_[entrant.place]].complete >= entrant.wanted;
  };
  while (!held.ended && std::ranges::all_of(entrants, is_ready)) {
    held.ended = !held.contest->decide();
    ended_ += held.ended ? 1 : 0;
    for (const Entrant& entrant : entrants) {
      Series& series = series_[series_of_[entrant.place]];
      if (entrant.wanted > series.wanted) raised.push_back(entrant.place);
      series.wanted = std::max(series.wanted, entrant.wanted);
      // A race may yet be asked for its winner.
      if (held.ended && !referee_.sweep.stop()->race && --series.open_contests == 0) series.trials = {};
    }
  }
}

std::vector<Place> StoppingRule::decide() {
  std::set<std::size_t> due;
  for (const int index : std::exchange(grown_, {}))
    due.insert(series_[index].contests.begin(), series_[index].contests.end());
  std::vector<Place> raised;
  for (const std::size_t index : due) advance(contests_[index], raised);
  return raised;
}

std::pair<std::int64_t, std::int64_t> StoppingRule::decided_and_all() const {
  std::int64_t decided = 0, all = 0;
  for (const auto& [contest, ended] : contests_) {
    const auto [size, open] = contest->size_and_open();
    decided += ended ? size : size - open;
    all += size;
  }
  return {decided, all};
}

std::vector<Winner> StoppingRule::winners() {
  std::vector<Winner> all;
  for (const Held& held : contests_) {
    if (std::optional<Winner> winner = held.contest->winner()) all.push_back(std::move(*winner));
  }
  return all;
}

}  // namespace icasweep
