#include <fmt/format.h>

#include "runner/mpi/mpi_pool.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/run/thread_pool.hpp"

namespace icasweep {
namespace {

Sweep sweep_in(Setup& setup) {
  const Sweep sweep = parse_sweep(setup.sweep);
  for (std::size_t index = 0; const auto& plug_in : sweep.plug_ins()) plug_in->load(setup.plug_ins.at(index++));
  return sweep.dataset() ? sweep.with_samples(std::move(setup.samples)) : sweep;
}

class WorkerRank {
 public:
  WorkerRank(Channel& channel, int threads, const Backend& backend, const RunHooks& hooks)
      : channel_(channel), hooks_(hooks), threads_(threads, backend) {}

  void serve() {
    while (!shutting_down_ || !threads_.has_shut_down()) {
      try {
        while (std::optional<ReceivedMessage> received = channel_.receive()) handle(std::move(received->message));
        if (std::optional<TileReport> report = threads_.next_report(channel_.pause_seconds())) send(std::move(*report));
      } catch (const std::exception& error) {
        send(Failure{error.what()});
      }
      pass_on_stop();
      check_heartbeats();
    }
    send(ShutdownDone{});
  }

 private:
  void handle(Message message) {
    last_heard_ = clock_.seconds();
    if (auto* assignment = std::get_if<Assignment>(&message)) {
      at_work_ = true;
      threads_.assign(0, std::move(*assignment));
    } else if (auto* setup = std::get_if<Setup>(&message)) {
      send(Ready{host_name(), threads_.start(sweep_in(*setup), setup->code_paths).front()});
    } else if (std::holds_alternative<Shutdown>(message)) {
      shutting_down_ = true;
      threads_.shut_down();
    }
  }

  void send(const Message& message) {
    since_send_.restart();
    channel_.send(master, message);
  }

  void pass_on_stop() {
    const std::optional<std::string> reason = hooks_.stop();
    if (!reason || stopped_at_) return;
    stopped_at_ = clock_.seconds();
    threads_.shut_down();
    send(StopRequest{*reason});
  }

  void check_heartbeats() {
    // The master is silent while it syncs, which can take minutes on a busy file system, and for any length of time
    // while it lays out the file.
    constexpr double longest_silence = 300;
    if (since_send_.seconds() >= 1) send(Heartbeat{});
    const double silence = clock_.seconds() - std::max(last_heard_, stopped_at_.value_or(0));
    if (shutting_down_ || !(at_work_ || stopped_at_) || silence < longest_silence) return;
    hooks_.note(fmt::format("icasweep: rank {} has not heard from rank 0 for {:.0f} s and ends the job",
                            channel_.rank(), silence));
    channel_.abort(1);
  }

  static constexpr int master = 0;

  Channel& channel_;
  const RunHooks& hooks_;
  ThreadPool threads_;
  bool at_work_ = false;
  bool shutting_down_ = false;
  AwakeClock clock_;
  double last_heard_ = 0;
  std::optional<double> stopped_at_;
  Stopwatch since_send_;
};

}  // namespace

void serve_master(Channel& channel, int threads, const Backend& backend, const RunHooks& hooks) {
  WorkerRank(channel, threads, backend, hooks).serve();
}

}  // namespace icasweep
