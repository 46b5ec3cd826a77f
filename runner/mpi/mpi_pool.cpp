#include "runner/mpi/mpi_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace icasweep {

MpiPool::MpiPool(Channel& channel, int threads, const Backend& backend, RunHooks hooks)
    : channel_(channel), hooks_(std::move(hooks)), own_threads_(threads, backend), ranks_(channel.size()) {}

std::vector<WorkerProcess> MpiPool::start(const Sweep& sweep, const std::vector<Place>& code_paths) {
  Setup setup{sweep.resolved_json(), sweep.dataset() ? sweep.dataset()->samples->values : std::vector<float>(),
              code_paths};
  for (const auto& plug_in : sweep.plug_ins()) setup.plug_ins.push_back(plug_in->libraries());
  channel_.send_to_others(std::move(setup));
  std::vector<WorkerProcess> processes = own_threads_.start(sweep, code_paths);
  while (ranks_ready_ < channel_.size() - 1 && !stop()) next_report(channel_.pause_seconds());
  for (int rank = 1; rank < channel_.size(); ++rank) {
    const std::optional<Ready>& ready = ranks_[rank].ready;
    processes.push_back(ready ? ready->process : WorkerProcess{});
    if (ready && ready->process.fingerprints != processes.front().fingerprints) {
      throw std::runtime_error(
          fmt::format("{} computes other numbers than rank 0 on {} (their solver fingerprints differ); start the same "
                      "build of icasweep, with the same libraries, on every node",
                      name_of(rank), host_name()));
    }
  }
  return processes;
}

void MpiPool::assign(int process, Assignment assignment) {
  if (process == 0) return own_threads_.assign(0, std::move(assignment));
  channel_.send(process, std::move(assignment));
}

std::optional<TileReport> MpiPool::next_report(double seconds) {
  check_heartbeats();
  if (std::optional<TileReport> report = own_threads_.next_report(0)) return report;
  while (std::optional<ReceivedMessage> received = channel_.receive()) {
    if (std::optional<TileReport> report = read(std::move(*received))) return report;
  }
  return own_threads_.next_report(std::min(seconds, channel_.pause_seconds()));
}

std::optional<TileReport> MpiPool::read(ReceivedMessage received) {
  RankState& state = ranks_[received.sender];
  state.last_heard = clock_.seconds();
  if (auto* report = std::get_if<TileReport>(&received.message)) {
    report->process = received.sender;
    return std::move(*report);
  }
  if (auto* ready = std::get_if<Ready>(&received.message)) {
    state.ready = std::move(*ready);
    ++ranks_ready_;
  } else if (const auto* request = std::get_if<StopRequest>(&received.message)) {
    stop_request_ = stop().value_or(request->reason);
  } else if (const auto* failure = std::get_if<Failure>(&received.message); failure != nullptr && !shutting_down_) {
    throw std::runtime_error(fmt::format("{} failed: {}", name_of(received.sender), failure->message));
  } else if (std::holds_alternative<ShutdownDone>(received.message)) {
    state.done = true;
    ++ranks_done_;
  }
  return std::nullopt;
}

void MpiPool::check_heartbeats() {
  // Ranks send a heartbeat every second, but not while they read the sweep.
  constexpr double longest_silence = 15;
  constexpr double longest_start = 120;
  constexpr double own_heartbeat_interval = 10;
  const double now = clock_.seconds();
  if (now < next_check_ || lost_) return;
  next_check_ = now + 0.5;
  if (now >= next_heartbeat_ && !shutting_down_) {
    next_heartbeat_ = now + own_heartbeat_interval;
    channel_.send_to_others(Heartbeat{});
  }
  for (int rank = 1; rank < channel_.size(); ++rank) {
    const RankState& state = ranks_[rank];
    const double silence = now - state.last_heard;
    if (state.done || silence < (state.ready ? longest_silence : longest_start)) continue;
    lost_ = true;
    throw std::runtime_error(
        fmt::format("{} has died or cannot be reached (silent for {:.0f} s). Finished trials are saved, and the same "
                    "command continues.",
                    name_of(rank), silence));
  }
}

void MpiPool::shut_down() {
  own_threads_.shut_down();
  if (!std::exchange(shutting_down_, true)) channel_.send_to_others(Shutdown{});
}

bool MpiPool::has_shut_down() { return own_threads_.has_shut_down() && (lost_ || ranks_done_ == channel_.size() - 1); }

bool MpiPool::release() {
  shut_down();
  // When a rank dies, mpirun sends TERM to the others and kills them within a second: there is little time to say so.
  bool may_be_killed = stop().has_value();
  for (const Stopwatch waited; !has_shut_down();) {
    try {
      next_report(channel_.pause_seconds());
    } catch (const std::exception& error) {
      if (lost_) hooks_.note(fmt::format("icasweep: {}", error.what()));
    }
    if (may_be_killed && waited.seconds() > 0.3) {
      may_be_killed = false;
      const auto silent = std::find_if(ranks_.begin() + 1, ranks_.end(), [](const RankState& m) { return !m.done; });
      if (silent == ranks_.end()) continue;
      hooks_.note(fmt::format("icasweep: {} does not answer and may have died",
                              name_of(static_cast<int>(silent - ranks_.begin()))));
    }
  }
  return !lost_;
}

std::string MpiPool::name_of(int rank) const {
  const std::optional<Ready>& ready = ranks_[rank].ready;
  return fmt::format("rank {}{}", rank, ready ? " on " + ready->host : "");
}

}  // namespace icasweep
