#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "runner/run/backend.hpp"
#include "runner/run/worker_pool.hpp"

namespace icasweep {

// The number of workers for a process that has the machine to itself.
int usual_threads(const Backend& backend);

// Threads of this process.
class ThreadPool final : public WorkerPool {
 public:
  ThreadPool(int threads, Backend backend);
  ~ThreadPool() override;

  std::vector<WorkerProcess> start(const Sweep& sweep, const std::vector<Place>& code_paths) override;
  void assign(int process, Assignment assignment) override;
  std::optional<TileReport> next_report(double seconds) override;
  void shut_down() override;
  bool has_shut_down() override;

 private:
  void work(const Sweep& sweep);
  std::optional<Assignment> take_assignment();
  void solve(const Sweep& sweep, const Assignment& assignment);
  void post(TileReport report);

  int size_;
  Backend backend_;
  std::atomic<bool> shutting_down_ = false;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  // guards all below
  std::condition_variable assigned_;
  std::condition_variable reported_;
  std::deque<Assignment> assignments_;
  std::deque<TileReport> reports_;
  std::optional<std::string> failure_;
  int working_ = 0;
};

}  // namespace icasweep
