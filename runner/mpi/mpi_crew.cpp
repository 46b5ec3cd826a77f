#include "runner/mpi/mpi_crew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace icasweep {

MpiCrew::MpiCrew(Postbox& postbox, int threads, const Backend& backend, RunHooks hooks)
    : postbox_(postbox), hooks_(std::move(hooks)), own_team_(threads, backend), members_(postbox.size()) {}

std::vector<Team> MpiCrew::start(const Sweep& sweep, const std::vector<Place>& code_paths) {
  Briefing briefing{sweep.resolved_json(), sweep.dataset() ? sweep.dataset()->samples->values : std::vector<float>(),
                    code_paths};
  for (const auto& plug_in : sweep.plug_ins()) briefing.plug_ins.push_back(plug_in->libraries());
  postbox_.send_to_others(std::move(briefing));
  std::vector<Team> teams = own_team_.start(sweep, code_paths);
  while (greetings_ < postbox_.size() - 1 && !stop()) next_report(postbox_.pause_seconds());
  for (int rank = 1; rank < postbox_.size(); ++rank) {
    const std::optional<Greeting>& greeting = members_[rank].greeting;
    teams.push_back(greeting ? greeting->team : Team{});
    if (greeting && greeting->team.fingerprints != teams.front().fingerprints) {
      throw std::runtime_error(
          fmt::format("{} computes other numbers than rank 0 on {} (their solver fingerprints differ); start the same "
                      "build of icasweep, with the same libraries, on every node",
                      name_of(rank), host_name()));
    }
  }
  return teams;
}

void MpiCrew::assign(int team, Assignment assignment) {
  if (team == 0) return own_team_.assign(0, std::move(assignment));
  postbox_.send(team, std::move(assignment));
}

std::optional<TileReport> MpiCrew::next_report(double seconds) {
  check_heartbeats();
  if (std::optional<TileReport> report = own_team_.next_report(0)) return report;
  while (std::optional<Letter> letter = postbox_.receive()) {
    if (std::optional<TileReport> report = read(std::move(*letter))) return report;
  }
  return own_team_.next_report(std::min(seconds, postbox_.pause_seconds()));
}

std::optional<TileReport> MpiCrew::read(Letter letter) {
  Member& member = members_[letter.sender];
  member.last_heard = clock_.seconds();
  if (auto* report = std::get_if<TileReport>(&letter.message)) {
    report->team = letter.sender;
    return std::move(*report);
  }
  if (auto* greeting = std::get_if<Greeting>(&letter.message)) {
    member.greeting = std::move(*greeting);
    ++greetings_;
  } else if (const auto* request = std::get_if<StopRequest>(&letter.message)) {
    stop_request_ = stop().value_or(request->reason);
  } else if (const auto* failure = std::get_if<Failure>(&letter.message); failure != nullptr && !dismissed_) {
    throw std::runtime_error(fmt::format("{} failed: {}", name_of(letter.sender), failure->message));
  } else if (std::holds_alternative<Farewell>(letter.message)) {
    member.left = true;
    ++farewells_;
  }
  return std::nullopt;
}

void MpiCrew::check_heartbeats() {
  // Ranks send a heartbeat every second, but not while they read the sweep.
  constexpr double longest_silence = 15;
  constexpr double longest_start = 120;
  constexpr double own_heartbeat_interval = 10;
  const double now = clock_.seconds();
  if (now < next_check_ || lost_) return;
  next_check_ = now + 0.5;
  if (now >= next_heartbeat_ && !dismissed_) {
    next_heartbeat_ = now + own_heartbeat_interval;
    postbox_.send_to_others(Heartbeat{});
  }
  for (int rank = 1; rank < postbox_.size(); ++rank) {
    const Member& member = members_[rank];
    const double silence = now - member.last_heard;
    if (member.left || silence < (member.greeting ? longest_silence : longest_start)) continue;
    lost_ = true;
    throw std::runtime_error(
        fmt::format("{} has died or cannot be reached (silent for {:.0f} s). Finished trials are saved, and the same "
                    "command continues.",
                    name_of(rank), silence));
  }
}

void MpiCrew::dismiss() {
  own_team_.dismiss();
  if (!std::exchange(dismissed_, true)) postbox_.send_to_others(Dismissal{});
}

bool MpiCrew::gone() { return own_team_.gone() && (lost_ || farewells_ == postbox_.size() - 1); }

bool MpiCrew::release() {
  dismiss();
  // When a rank dies, mpirun sends TERM to the others and kills them within a second: there is little time to say so.
  bool suspicious = stop().has_value();
  for (const Stopwatch waited; !gone();) {
    try {
      next_report(postbox_.pause_seconds());
    } catch (const std::exception& error) {
      if (lost_) hooks_.note(fmt::format("icasweep: {}", error.what()));
    }
    if (suspicious && waited.seconds() > 0.3) {
      suspicious = false;
      const auto silent = std::find_if(members_.begin() + 1, members_.end(), [](const Member& m) { return !m.left; });
      if (silent == members_.end()) continue;
      hooks_.note(fmt::format("icasweep: {} does not answer and may have died",
                              name_of(static_cast<int>(silent - members_.begin()))));
    }
  }
  return !lost_;
}

std::string MpiCrew::name_of(int rank) const {
  const std::optional<Greeting>& greeting = members_[rank].greeting;
  return fmt::format("rank {}{}", rank, greeting ? " on " + greeting->host : "");
}

}  // namespace icasweep
