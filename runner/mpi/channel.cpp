#include "runner/mpi/channel.hpp"

#include <algorithm>
#include <array>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <cstdlib>
#include <deque>
#include <list>
#include <thread>
#include <unordered_set>

#include "runner/mpi/serialization.hpp"
#include "runner/run/stopwatch.hpp"

namespace icasweep {

struct Channel::State {
  struct Outgoing {
    std::shared_ptr<const PackedMessage> bytes;
    boost::mpi::request request;
  };
  struct Incoming {
    int sender = 0;
    int kind = 0;
    PackedMessage bytes;
    boost::mpi::request request;
    bool complete = false;
  };

  void send(int first_rank, int end_rank, const Message& message) {
    const auto bytes = std::make_shared<const PackedMessage>(pack(world, message));
    const int kind = static_cast<int>(message.index());
    for (int rank = first_rank; rank < end_rank; ++rank) {
      if (rank == world.rank()) continue;
      outgoing.push_back({bytes, world.isend(rank, kind, bytes->data(), static_cast<int>(bytes->size()))});
    }
    note_traffic(kind);
  }

  void advance_sends() {
    outgoing.remove_if([](Outgoing& message) { return message.request.test().has_value(); });
  }

  // Messages wait at their senders while the master is behind, so that its memory stays bounded.
  void begin_receives() {
    constexpr std::size_t most_bytes = 32 << 20;
    constexpr std::size_t most_messages = 256;
    while (incoming_bytes < most_bytes && incoming.size() < most_messages) {
      const boost::optional<boost::mpi::status> status = world.iprobe();
      if (!status) return;
      const int size = status->count<char>().value();
      Incoming& message = incoming.emplace_back(Incoming{status->source(), status->tag(), PackedMessage(size), {}});
      message.request = world.irecv(message.sender, message.kind, message.bytes.data(), size);
      incoming_bytes += size;
      note_traffic(message.kind);
    }
  }

  void advance_receives() {
    std::unordered_set<int> delayed_senders;
    for (auto message = incoming.begin(); message != incoming.end();) {
      message->complete = message->complete || message->request.test().has_value();
      if (!message->complete || delayed_senders.contains(message->sender)) {
        delayed_senders.insert(message++->sender);
        continue;
      }
      inbox.push_back({message->sender, unpack(world, message->kind, message->bytes)});
      incoming_bytes -= message->bytes.size();
      message = incoming.erase(message);
    }
  }

  void note_traffic(int kind) {
    if (kind != static_cast<int>(Message(Heartbeat{}).index())) since_traffic.restart();
  }

  boost::mpi::environment environment{boost::mpi::threading::funneled};
  boost::mpi::communicator world;
  std::list<Outgoing> outgoing;
  std::list<Incoming> incoming;
  std::size_t incoming_bytes = 0;
  std::deque<ReceivedMessage> inbox;
  Stopwatch since_traffic;
};

Channel::Channel() : state_(std::make_unique<State>()) {}

Channel::~Channel() {
  // After an exception, Boost.MPI aborts the job instead.
  while (std::uncaught_exceptions() == 0 && !state_->outgoing.empty()) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    state_->advance_sends();
  }
}

int Channel::rank() const { return state_->world.rank(); }

int Channel::size() const { return state_->world.size(); }

void Channel::send(int rank, const Message& message) { state_->send(rank, rank + 1, message); }

void Channel::send_to_others(const Message& message) { state_->send(0, size(), message); }

std::optional<ReceivedMessage> Channel::receive() {
  if (state_->inbox.empty()) {
    state_->advance_sends();
    state_->begin_receives();
    state_->advance_receives();
  }
  if (state_->inbox.empty()) return std::nullopt;
  ReceivedMessage received = std::move(state_->inbox.front());
  state_->inbox.pop_front();
  return received;
}

double Channel::pause_seconds() const {
  // A large message moves in parts, each of which needs a call at both ends.
  const bool transferring = !state_->incoming.empty() || !state_->outgoing.empty();
  return std::clamp(state_->since_traffic.seconds() / 4, 0.0002, transferring ? 0.001 : 0.008);
}

void Channel::abort(int code) {
  state_->world.abort(code);
  std::abort();
}

std::string host_name() { return boost::mpi::environment::processor_name(); }

std::string mpi_description() {
  // Boost.MPI 1.74 does not wrap this call.
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace icasweep

#ifdef ICASWEEP_SANITIZED
// OpenMPI leaks at exit, from plug-ins that are gone before they could be named in a suppression. Leaks are
// still looked for in every process that has not started MPI.
extern "C" int __lsan_is_turned_off() {  // NOLINT(readability-identifier-naming): the sanitizer's name
  int started = 0;
  MPI_Initialized(&started);
  return started;
}
#endif
