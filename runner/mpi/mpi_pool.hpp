#pragma once

#include "runner/mpi/channel.hpp"
#include "runner/run/run.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/run/thread_pool.hpp"

namespace icasweep {

// The whole job as rank 0 sees it. Every rank has workers, rank 0 too.
class MpiPool final : public WorkerPool {
 public:
  MpiPool(Channel& channel, int threads, const Backend& backend, RunHooks hooks);

  std::vector<WorkerProcess> start(const Sweep& sweep, const std::vector<Place>& code_paths) override;
  void assign(int process, Assignment assignment) override;
  std::optional<TileReport> next_report(double seconds) override;
  void shut_down() override;
  bool has_shut_down() override;

  // The reason to stop that this rank has, or another.
  std::optional<std::string> stop() const { return stop_request_ ? stop_request_ : hooks_.stop(); }

  // Shuts the ranks down and waits for them. False if one is lost, so that MPI cannot end in the usual way.
  bool release();

 private:
  struct RankState {
    std::optional<Ready> ready;
    double last_heard = 0;
    bool done = false;
  };

  std::optional<TileReport> read(ReceivedMessage received);
  void check_heartbeats();
  std::string name_of(int rank) const;

  Channel& channel_;
  RunHooks hooks_;
  std::optional<std::string> stop_request_;
  ThreadPool own_threads_;
  std::vector<RankState> ranks_;  // [rank]; the first is not used
  int ranks_ready_ = 0;
  int ranks_done_ = 0;
  bool shutting_down_ = false;
  bool lost_ = false;
  AwakeClock clock_;
  double next_check_ = 0;
  double next_heartbeat_ = 0;
};

// The main loop of a rank other than 0. It passes the master's tiles to its threads and their reports back, until it is
// shut down. It touches no file, and leaves it to the master to tell the user of a failure.
void serve_master(Channel& channel, int threads, const Backend& backend, const RunHooks& hooks);

}  // namespace icasweep
