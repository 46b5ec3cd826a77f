#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "runner/run/backend.hpp"
#include "runner/run/crew.hpp"

namespace icasweep {

// For a process that has the machine to itself.
int usual_threads(const Backend& backend);

// One team: threads of this process.
class ThreadCrew final : public Crew {
 public:
  ThreadCrew(int threads, Backend backend);
  ~ThreadCrew() override;

  std::vector<Team> start(const Sweep& sweep, const std::vector<Place>& code_paths) override;
  void assign(int team, Assignment assignment) override;
  std::optional<TileReport> next_report(double seconds) override;
  void dismiss() override;
  bool gone() override;

 private:
  void work(const Sweep& sweep);
  std::optional<Assignment> take_assignment();
  void solve(const Sweep& sweep, const Assignment& assignment);
  void post(TileReport report);

  int size_;
  Backend backend_;
  std::atomic<bool> dismissed_ = false;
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
