#include <fmt/format.h>

#include "runner/mpi/mpi_crew.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/run/thread_crew.hpp"

namespace icasweep {
namespace {

Sweep briefed_sweep(Briefing& briefing) {
  const Sweep sweep = parse_sweep(briefing.sweep);
  for (std::size_t index = 0; const auto& plug_in : sweep.plug_ins()) plug_in->load(briefing.plug_ins.at(index++));
  return sweep.dataset() ? sweep.with_samples(std::move(briefing.samples)) : sweep;
}

class WorkerRank {
 public:
  WorkerRank(Postbox& postbox, int threads, const Backend& backend, const RunHooks& hooks)
      : postbox_(postbox), hooks_(hooks), team_(threads, backend) {}

  void serve() {
    while (!dismissed_ || !team_.gone()) {
      try {
        while (std::optional<Letter> letter = postbox_.receive()) obey(std::move(letter->message));
        if (std::optional<TileReport> report = team_.next_report(postbox_.pause_seconds())) answer(std::move(*report));
      } catch (const std::exception& error) {
        answer(Failure{error.what()});
      }
      pass_on_stop();
      check_heartbeats();
    }
    answer(Farewell{});
  }

 private:
  void obey(Message message) {
    last_heard_ = clock_.seconds();
    if (auto* assignment = std::get_if<Assignment>(&message)) {
      at_work_ = true;
      team_.assign(0, std::move(*assignment));
    } else if (auto* briefing = std::get_if<Briefing>(&message)) {
      answer(Greeting{host_name(), team_.start(briefed_sweep(*briefing), briefing->code_paths).front()});
    } else if (std::holds_alternative<Dismissal>(message)) {
      dismissed_ = true;
      team_.dismiss();
    }
  }

  void answer(const Message& message) {
    since_answer_.restart();
    postbox_.send(master, message);
  }

  void pass_on_stop() {
    const std::optional<std::string> reason = hooks_.stop();
    if (!reason || stopped_at_) return;
    stopped_at_ = clock_.seconds();
    team_.dismiss();
    answer(StopRequest{*reason});
  }

  void check_heartbeats() {
    // The master is silent while it syncs, which can take minutes on a busy file system, and for any length of time
    // while it lays out the file.
    constexpr double longest_silence = 300;
    if (since_answer_.seconds() >= 1) answer(Heartbeat{});
    const double silence = clock_.seconds() - std::max(last_heard_, stopped_at_.value_or(0));
    if (dismissed_ || !(at_work_ || stopped_at_) || silence < longest_silence) return;
    hooks_.note(fmt::format("icasweep: rank {} has not heard from rank 0 for {:.0f} s and ends the job",
                            postbox_.rank(), silence));
    postbox_.abort(1);
  }

  static constexpr int master = 0;

  Postbox& postbox_;
  const RunHooks& hooks_;
  ThreadCrew team_;
  bool at_work_ = false;
  bool dismissed_ = false;
  AwakeClock clock_;
  double last_heard_ = 0;
  std::optional<double> stopped_at_;
  Stopwatch since_answer_;
};

}  // namespace

void serve_master(Postbox& postbox, int threads, const Backend& backend, const RunHooks& hooks) {
  WorkerRank(postbox, threads, backend, hooks).serve();
}

}  // namespace icasweep
