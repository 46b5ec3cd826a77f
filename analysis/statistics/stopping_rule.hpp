#pragma once

#include <deque>

#include "analysis/statistics/contest.hpp"

namespace icasweep {

// Part `number` of `count`, from 1.
struct Shard {
  int number = 1;
  int count = 1;
};

// Says how many trials each run of a sweep with `stop` needs. Its answers depend on the results alone, and not on the
// order in which they come, so a run, its resumption, a merge and a summary all find the same ones.
class StoppingRule {
 public:
  // A shard has some of the contests.
  explicit StoppingRule(const Sweep& sweep, Shard shard = {});
  // With every decision that the file's results allow.
  explicit StoppingRule(const ResultsReader& results);
  StoppingRule(const StoppingRule&) = delete;  // its contests point into it

  // A result stands for all the places that have its run.
  void add(Place place, std::int64_t trial, const TrialSummary& result);
  void add(const ResultsReader& results);
  bool has(Place place, std::int64_t trial) const;
  // It has no trial from this one on.
  std::int64_t end_of_known(Place place) const { return std::ssize(series_[series_of_[place]].known); }
  bool concerns(Place place) const { return series_of_[place] >= 0 && !series_[series_of_[place]].contests.empty(); }

  // Makes every decision that can now be made. Gives a place of each run of which more is wanted than before.
  std::vector<Place> decide();
  std::int64_t wanted(Place place) const { return series_[series_of_[place]].wanted; }
  bool finished() const { return ended_ == std::ssize(contests_); }

  std::int64_t contest_count() const { return std::ssize(contests_); }

  // Of the comparisons or, in races, the settings.
  std::pair<std::int64_t, std::int64_t> decided_and_all() const;
  std::vector<Winner> winners();

 private:
  // The trials of one run at one threshold.
  struct Series {
    Place place;
    SolverTrials trials{};
    std::vector<bool> known{};
    std::int64_t complete = 0;  // the trials before the first that is missing
    std::int64_t wanted = 0;
    std::vector<std::size_t> contests{};
    std::size_t open_contests = 0;
  };
  struct Held {
    std::unique_ptr<Contest> contest;
    bool ended = false;
  };

  std::vector<std::vector<Place>> fields() const;
  void advance(Held& held, std::vector<Place>& raised);

  Referee referee_;
  std::vector<int> series_of_;  // [place]; -1 if it is excluded
  std::deque<Series> series_;
  std::vector<Held> contests_;
  std::set<int> grown_;  // the series that have come up to what is wanted
  std::int64_t ended_ = 0;
};

}  // namespace icasweep
