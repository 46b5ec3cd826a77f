#include "runner/scheduling/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace icasweep {

bool Scheduler::Piece::operator<(const Piece& other) const {
  return std::tie(other.trials.first, guessed_seconds, other.runs.front()) <
         std::tie(trials.first, other.guessed_seconds, runs.front());
}

Scheduler::Scheduler(std::span<const RunTraits> traits, Backlog backlog, std::vector<Trace> traces,
                     const TileLimits& limits, int workers)
    : traits_(traits),
      next_band_(std::move(backlog.next_band)),
      traces_(std::move(traces)),
      limits_(limits),
      workers_(workers),
      solves_(std::reduce(backlog.trials_left.begin(), backlog.trials_left.end())),
      solves_unassigned_(solves_),
      costs_(traits, std::move(backlog.trials_left)) {}

void Scheduler::queue(std::vector<PendingBlock> blocks) {
  for (PendingBlock& block : blocks) {
    const auto list = std::make_shared<const std::vector<int>>(std::move(block.runs));
    band_.push({list, *list, block.trials, traits_[list->front()].guessed_seconds});
  }
}

void Scheduler::add(std::vector<PendingBlock> blocks) {
  for (const PendingBlock& block : blocks) {
    solves_ = solves_unassigned_ += std::ssize(block.runs) * block.trials.count;
    costs_.add_work(block.runs, block.trials.count);
  }
  queue(std::move(blocks));
}

std::optional<Tile> Scheduler::cut_tile(bool spare) {
  if (solves_unassigned_ == 0) return std::nullopt;
  if (band_.empty()) {
    queue(next_band_());
    if (band_.empty()) throw std::runtime_error("the results file changed during the run; run the same command again");
  }

  const Piece piece = band_.top();
  // The shape depends on the cost of the runs that it takes in, so look twice.
  const double first_look =
      costs_.mean_trial_seconds(piece.runs.first(std::min(std::ssize(piece.runs), limits_.ample_runs)));
  const double second_look = costs_.mean_trial_seconds(piece.runs.first(shape(piece, first_look).runs));
  const TileShape size = shape(piece, std::max(first_look, second_look));
  const std::span<const int> runs = piece.runs.first(size.runs);
  const TrialRange trials{piece.trials.first, size.trials};
  const double seconds = costs_.mean_trial_seconds(runs) * static_cast<double>(size.solves());
  if (spare && costs_.unassigned_seconds() < 2 * workers_ * seconds) return std::nullopt;

  band_.pop();
  if (runs.size() < piece.runs.size()) {
    band_.push({piece.list, piece.runs.subspan(runs.size()), trials, piece.guessed_seconds});
  }
  if (trials.count < piece.trials.count) {
    band_.push({piece.list, piece.runs, {trials.end(), piece.trials.count - trials.count}, piece.guessed_seconds});
  }
  solves_unassigned_ -= size.solves();
  costs_.add_work(runs, -trials.count);
  assigned_seconds_left_ += seconds;
  Tile tile{next_id_++, {runs.begin(), runs.end()}, trials};
  assigned_.emplace(tile.id, AssignedTile{tile, seconds});
  return tile;
}

// Short at first, while costs are guesses, and short again at the end, so that the workers finish together.
double Scheduler::wanted_seconds() const {
  const double rising = limits_.seconds / 10 + seconds_spent_ / workers_;
  const double falling = costs_.unassigned_seconds() / (3 * workers_);
  // Many workers with very short tiles would only queue at the master.
  constexpr double most_tiles_per_second = 10'000;
  const double shortest = std::max(limits_.shortest_seconds, workers_ / most_tiles_per_second);
  return std::min(limits_.seconds, std::max(shortest, std::min(rising, falling)));
}

TileShape Scheduler::shape(const Piece& piece, double trial_seconds) const {
  const RunTraits& run = traits_[piece.runs.front()];
  const auto each = static_cast<double>(solve_bytes(traces_, run, piece.trials.first));
  const TileShape available{std::ssize(piece.runs), piece.trials.count};
  if (run.on_gpu) {
    const double solves =
        std::min({static_cast<double>(limits_.gpu_solves), static_cast<double>(solves_) / limits_.gpus,
                  static_cast<double>(limits_.gpu_result_bytes) / each});
    return shape_tile(limits_, available, run.dimension, std::llround(std::max(solves, 1.0)));
  }

  // Long trials go in tiles that are efficient rather than short, but not while that leaves a worker idle. Parts of
  // a vector are assigned only when there are too few vectors to go round.
  const auto vector = static_cast<double>(vector_solves(limits_, run));
  const double grain = std::min(vector, std::ceil(static_cast<double>(solves_) / workers_));
  const double fair_share = grain * std::max(1.0, std::round(seconds_left() / trial_seconds / grain));
  const double fewest = std::min(fair_share, static_cast<double>(efficient_solves(limits_, run.dimension)));

  // Large traces shorten a tile, but only huge ones split a vector: MPI carries at most 2 GB in a message.
  constexpr double huge_bytes = 256 << 20;
  const auto bytes = static_cast<double>(std::min(limits_.result_bytes, limits_.all_result_bytes / workers_));
  const double most = std::max({bytes / each, std::min(grain, huge_bytes / each), 1.0});

  const double solves = std::min(std::max(wanted_seconds() / trial_seconds, fewest), most);
  return shape_tile(limits_, available, run.dimension, std::llround(solves));
}

void Scheduler::advance(std::int64_t id, double share, double seconds) {
  if (share > 0) observe(assigned_.at(id), share, seconds);
}

Tile Scheduler::finish(std::int64_t id, double seconds) {
  observe(assigned_.at(id), 1, seconds);
  seconds_spent_ += seconds;
  return std::move(assigned_.extract(id).mapped().tile);
}

void Scheduler::observe(AssignedTile& assigned, double share, double seconds) {
  const double whole = seconds / share;
  costs_.measure(assigned.tile.runs, whole / static_cast<double>(assigned.tile.trials.count));
  assigned_seconds_left_ += whole - seconds - assigned.seconds_left;
  assigned.seconds_left = whole - seconds;
  assigned.share = share;
}

double Scheduler::seconds_left() const {
  const auto busy = std::clamp<std::int64_t>(solves_unassigned_ + std::ssize(assigned_), 1, workers_);
  return (costs_.unassigned_seconds() + std::max(0.0, assigned_seconds_left_)) / static_cast<double>(busy);
}

double Scheduler::share_in_flight() const {
  double solves = 0;
  for (const auto& [id, assigned] : assigned_) {
    solves += assigned.share * static_cast<double>(std::ssize(assigned.tile.runs) * assigned.tile.trials.count);
  }
  return solves / static_cast<double>(std::max<std::int64_t>(1, solves_));
}

}  // namespace icasweep
