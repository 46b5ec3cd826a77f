#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include "experiments/results/results_reader.hpp"
#include "experiments/results/results_writer.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "tests/support/catch.hpp"

#include "icasweep/error.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

const Fingerprints fingerprints{{"a path", "0123456789abcdef"}};

struct ScratchFolder {
  fs::path path = fs::temp_directory_path() / fmt::format("icasweep-results-test-{}", ::getpid());
  ScratchFolder() { fs::create_directories(path); }
  ~ScratchFolder() { fs::remove_all(path); }
};

Sweep sweep_of_size(int cells, int trials) {
  return parse_sweep(fmt::format(R"({{"trials": {}, "iterations": 10, "fixed": {{"mixing": [[1, 1], [-1, 1]]}},
      "grid": {{"step_size": {{"linspace": [0.001, 0.01, {}]}}}},
      "record": {{"checkpoints": [0, 10], "ici_trials": 3, "unmixing_trials": 1}}}})",
                                 trials, cells));
}

// A number that tells each result from every other.
double mark_of(std::int64_t trial, Place place) { return trial * 8192 + place; }

struct MarkedTile {
  TrialRange trials;
  std::vector<std::vector<Place>> places;

  TileResults results() const {
    TileResults made;
    for (std::int64_t trial = trials.first; trial < trials.end(); ++trial) {
      for (const std::vector<Place>& filled : places) {
        const double mark = mark_of(trial, filled.front());
        made.summaries.push_back({Status::settled, mark, mark + 0.25, mark + 0.5, mark + 0.75});
        if (trial < 3) std::fill_n(std::back_inserter(made.traces["ici"]), 2, mark);
        if (trial < 1) std::fill_n(std::back_inserter(made.traces["unmixing"]), 8, mark);
      }
    }
    return made;
  }

  void add_to(ResultsWriter& writer) const {
    writer.add(results(), trials, std::vector<std::span<const Place>>(places.begin(), places.end()));
  }
};

// Tiles of scattered places that cover the sweep, in random order.
std::vector<MarkedTile> scattered_tiles(const Sweep& sweep, std::mt19937& random) {
  std::vector<std::vector<Place>> places;
  for (Place place = 0; place < sweep.place_count(); ++place) places.push_back({place});
  std::shuffle(places.begin(), places.end(), random);
  std::vector<MarkedTile> tiles;
  for (std::size_t first = 0, runs = 0; first < places.size(); first += runs) {
    runs = std::min<std::size_t>(1 + random() % 9, places.size() - first);
    for (TrialRange trials; trials.end() < sweep.trials();) {
      trials = {trials.end(), std::min<std::int64_t>(1 + random() % 20, sweep.trials() - trials.end())};
      tiles.push_back({trials, {places.begin() + first, places.begin() + first + runs}});
    }
  }
  std::shuffle(tiles.begin(), tiles.end(), random);
  return tiles;
}

template <class Check>
std::int64_t count_faults(const Sweep& sweep, TrialRange trials, CellRange cells, const Check& is_right) {
  std::int64_t faults = 0;
  std::size_t index = 0;
  for (std::int64_t trial = trials.first; trial < trials.end(); ++trial) {
    for (const int solver : {0, 1}) {
      for (std::int64_t cell = cells.first; cell < cells.first + cells.count; ++cell) {
        if (!is_right(index++, mark_of(trial, sweep.place(cell, solver)))) ++faults;
      }
    }
  }
  return faults;
}

TEST_CASE("tiles in any order, with commits anywhere, land in their places") {
  // The wide grid has gaps too long to read or write through.
  const auto [cells, trials] = GENERATE(std::pair(2, 300), std::pair(37, 41), std::pair(3000, 4));
  const ScratchFolder folder;
  const Sweep sweep = sweep_of_size(cells, trials);
  std::mt19937 random(cells);
  ResultsWriter writer(folder.path / "out.h5", sweep, fingerprints);
  const std::vector<MarkedTile> tiles = scattered_tiles(sweep, random);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    tiles[i].add_to(writer);
    if (i % 7 == 0) tiles[i / 2].add_to(writer);
    if (i == 0 || random() % tiles.size() < 5) writer.commit();
  }
  writer.commit();

  const ResultsReader reader(folder.path / "out.h5");
  CHECK(reader.count().done() == 2 * cells * trials);
  const TrialRange some_trials{1, trials - 2};
  for (const CellRange some : {CellRange{0, cells}, CellRange{1, 1}, CellRange{1, cells - 1}}) {
    const std::vector<TrialSummary> block = reader.read(some_trials, some);
    CHECK(count_faults(sweep, some_trials, some, [&](std::size_t i, double mark) {
            return block[i] == TrialSummary{Status::settled, mark, mark + 0.25, mark + 0.5, mark + 0.75};
          }) == 0);
    const std::vector<float> ici = reader.read_trace("ici", some);
    const std::vector<float> unmixing = reader.read_trace("unmixing", some);
    CHECK(count_faults(sweep, {0, 3}, some, [&](std::size_t i, double mark) { return ici[2 * i + 1] == mark; }) == 0);
    CHECK(count_faults(sweep, {0, 1}, some, [&](std::size_t i, double mark) { return unmixing[8 * i + 7] == mark; }) ==
          0);
  }
}

TEST_CASE("only what was committed counts, and a run may fill several places") {
  const ScratchFolder folder;
  const fs::path file = folder.path / "out.h5";
  const Sweep sweep = sweep_of_size(3, 10);
  const MarkedTile kept{{4, 2}, {{sweep.place(0, 1), sweep.place(2, 1)}}};
  const MarkedTile lost{{0, 4}, kept.places};
  {
    ResultsWriter writer(file, sweep, fingerprints);
    CHECK_THROWS_WITH(ResultsWriter(file, sweep, fingerprints), ContainsSubstring("another run is writing it"));
    kept.add_to(writer);
    writer.commit();
    lost.add_to(writer);
  }
  const ResultsWriter writer(file, sweep, fingerprints);
  CHECK(writer.preparation().action == Preparation::Action::resume);
  CHECK(writer.preparation().counts.done() == 4);
  CHECK(writer.pending({1, 9}).ranges(kept.places[0]) == std::vector<TrialRange>{{1, 3}, {6, 4}});
  CHECK(writer.pending({4, 1}).ranges(std::vector{sweep.place(1, 1)}) == std::vector<TrialRange>{{4, 1}});
  CHECK(std::isnan(ResultsReader(file).read({0, 1}, {0, 1})[1].first_hit));
}

TEST_CASE("an abandoned extension leaves the old file, and nothing else") {
  const ScratchFolder folder;
  const fs::path file = folder.path / "out.h5";
  {
    const ResultsWriter created(file, sweep_of_size(3, 10), fingerprints);
  }
  const WriterOptions abandon{.while_preparing = [] { throw std::runtime_error("stop"); }};
  CHECK_THROWS_WITH(ResultsWriter(file, sweep_of_size(3, 20), fingerprints, abandon), "stop");
  CHECK(ResultsReader(file).sweep().trials() == 10);
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("the forecast size is within 5%, or one step of HDF5's heap") {
  const auto [cells, trials] = GENERATE(std::pair(2, 1), std::pair(40, 10), std::pair(5, 3000));
  const ScratchFolder folder;
  const Sweep sweep = sweep_of_size(cells, trials);
  const ResultsWriter writer(folder.path / "out.h5", sweep, fingerprints);
  CHECK(forecast_file_size(sweep) == Approx(fs::file_size(folder.path / "out.h5")).epsilon(0.05).margin(4096));
}

TEST_CASE("slabs of a labelled file may start and end anywhere") {
  const ScratchFolder folder;
  std::vector<double> values(3 * 5 * 4);
  std::iota(values.begin(), values.end(), 0);
  for (const std::size_t length : {1, 7, 23, 59}) {
    LabelledWriter writer(folder.path / "slabs.h5", {"test", {}, {"a", "b", "c", "v"}});
    writer.add_index("a", 3);
    writer.add_dimension("b", 5);
    writer.add_coordinate("c", {"w", "x", "y", "ζ"});
    writer.add_variable<double>("v", {"a", "b", "c"});
    for (std::size_t first = 0; first < values.size(); first += length) {
      writer.write<double>("v", std::span(values).subspan(first, std::min(length, values.size() - first)), first);
    }
    writer.publish();

    const LabelledReader reader(folder.path / "slabs.h5");
    CHECK(reader.read_all<double>("v") == values);
    CHECK(reader.read_strings("c").back() == "ζ");
    std::vector<float> converted(length);  // goes through HDF5, not straight to the bytes
    reader.read<float>("v", converted, 1);
    CHECK(std::equal(converted.begin(), converted.end(), values.begin() + 1));
  }
}

TEST_CASE("a labelled file replaces only one of its own kind") {
  const ScratchFolder folder;
  LabelledWriter(folder.path / "a.h5", {"replay"}).publish();
  std::ofstream(folder.path / "notes.txt") << "notes";
  CHECK_THROWS_AS(LabelledWriter(folder.path / "a.h5", {"separation"}), InputError);
  CHECK_THROWS_AS(LabelledWriter(folder.path / "notes.txt", {"replay"}), InputError);
  CHECK_NOTHROW(LabelledWriter(folder.path / "a.h5", {"replay"}).publish());
}

}  // namespace
}  // namespace icasweep
