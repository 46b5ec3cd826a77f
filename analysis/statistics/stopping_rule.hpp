#pragma once

#include <deque>

#include "analysis/statistics/sequential_test.hpp"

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
  // A shard has some of the tests.
  explicit StoppingRule(const Sweep& sweep, Shard shard = {});
  // With every decision that the file's results allow.
  explicit StoppingRule(const ResultsReader& results);
  StoppingRule(const StoppingRule&) = delete;  // its tests point into it

  // A result stands for all the places that have its run.
  void add(Place place, std::int64_t trial, const TrialSummary& result);
  void add(const ResultsReader& results);
  bool has(Place place, std::int64_t trial) const;
  // One past the last trial that it has.
  std::int64_t end_of_known(Place place) const { return std::ssize(series_[series_of_[place]].known); }
  // Whether one of its tests has this place.
  bool concerns(Place place) const { return series_of_[place] >= 0 && !series_[series_of_[place]].tests.empty(); }

  // Makes every decision that can now be made. Gives a place of each run of which more is wanted than before.
  std::vector<Place> decide();
  std::int64_t wanted(Place place) const { return series_[series_of_[place]].wanted; }
  bool finished() const { return ended_ == std::ssize(tests_); }

  std::int64_t test_count() const { return std::ssize(tests_); }

  // How many comparisons or, in races, settings need no more trials, and how many there are.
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
    std::vector<std::size_t> tests{};
    std::size_t open_tests = 0;
  };
  struct TestState {
    std::unique_ptr<SequentialTest> test;
    bool ended = false;
  };

  std::vector<std::vector<Place>> places_of_tests() const;
  void advance(TestState& state, std::vector<Place>& raised);

  StoppingContext context_;
  std::vector<int> series_of_;  // [place]; -1 if it is excluded
  std::deque<Series> series_;
  std::vector<TestState> tests_;
  std::set<int> grown_;  // the series that have come up to what is wanted
  std::int64_t ended_ = 0;
};

}  // namespace icasweep
