#include "runner/run/thread_pool.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

#include "icasweep/error.hpp"
#include "runner/run/launcher.hpp"
#include "runner/run/stopwatch.hpp"

namespace icasweep {

int usual_threads(const Backend& backend) { return std::max(available_cores(), backend.least_threads); }

ThreadPool::ThreadPool(int threads, Backend backend) : size_(threads), backend_(std::move(backend)) {
  require_within("--threads", threads, 1, limits::threads);
}

ThreadPool::~ThreadPool() {
  shut_down();
  for (std::thread& thread : threads_) thread.join();
}

std::vector<WorkerProcess> ThreadPool::start(const Sweep& sweep, const std::vector<Place>& code_paths) {
  Fingerprints fingerprints = backend_.fingerprints(sweep, code_paths);
  const std::lock_guard lock(mutex_);
  for (; working_ < size_; ++working_) threads_.emplace_back([this, sweep] { work(sweep); });
  return {WorkerProcess{size_, backend_.gpu_uuid(), std::move(fingerprints)}};
}

void ThreadPool::assign(int /*process*/, Assignment assignment) {
  const std::lock_guard lock(mutex_);
  assignments_.push_back(std::move(assignment));
  assigned_.notify_one();
}

std::optional<TileReport> ThreadPool::next_report(double seconds) {
  std::unique_lock lock(mutex_);
  const int working = working_;
  if (seconds > 0) {
    reported_.wait_for(lock, std::chrono::duration<double>(seconds),
                       [&] { return !reports_.empty() || failure_ || working_ != working; });
  }
  if (failure_) throw std::runtime_error(*std::exchange(failure_, std::nullopt));
  if (reports_.empty()) return std::nullopt;
  TileReport report = std::move(reports_.front());
  reports_.pop_front();
  return report;
}

void ThreadPool::shut_down() {
  const std::lock_guard lock(mutex_);
  shutting_down_ = true;
  assigned_.notify_all();
}

bool ThreadPool::has_shut_down() {
  const std::lock_guard lock(mutex_);
  return working_ == 0 && reports_.empty();
}

void ThreadPool::work(const Sweep& sweep) {
  std::optional<std::string> failure;
  try {
    while (const std::optional<Assignment> assignment = take_assignment()) solve(sweep, *assignment);
  } catch (const std::bad_alloc&) {
    failure = "a worker ran out of memory; use fewer workers on each node";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const std::lock_guard lock(mutex_);
  // The first failure ends the work of all threads, so there is only one to report.
  if (failure && !shutting_down_.exchange(true)) {
    failure_ = failure;
    assigned_.notify_all();
  }
  --working_;
  reported_.notify_one();
}

std::optional<Assignment> ThreadPool::take_assignment() {
  std::unique_lock lock(mutex_);
  assigned_.wait(lock, [&] { return shutting_down_ || !assignments_.empty(); });
  if (shutting_down_) return std::nullopt;
  Assignment assignment = std::move(assignments_.front());
  assignments_.pop_front();
  return assignment;
}

void ThreadPool::solve(const Sweep& sweep, const Assignment& assignment) {
  const Stopwatch tile_time;
  std::vector<Run> runs;
  runs.reserve(assignment.runs.size());
  for (const Place place : assignment.runs) runs.push_back(sweep.run(place));

  Stopwatch since_report;
  const auto keep_going = [&](double share) {
    if (since_report.seconds() >= 1) {
      since_report.restart();
      post({.tile = assignment.tile, .share = share, .seconds = tile_time.seconds(), .results = {}});
    }
    return !shutting_down_;
  };
  std::optional<TileResults> results =
      backend_.solve(runs, sweep.seed(), assignment.trials, sweep.trace_options(), keep_going);
  if (!results) return;
  post({.tile = assignment.tile,
        .finished = true,
        .share = 1,
        .seconds = tile_time.seconds(),
        .results = std::move(*results)});
}

void ThreadPool::post(TileReport report) {
  const std::lock_guard lock(mutex_);
  reports_.push_back(std::move(report));
  reported_.notify_one();
}

}  // namespace icasweep
