#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runner/mpi/messages.hpp"

namespace icasweep {

struct ReceivedMessage {
  int sender = 0;
  Message message;
};

// MPI, from its start to its end, as messages that never block: a rank that waits inside MPI burns the core that
// its worker needs. Only the thread that made the channel may use it.
class Channel {
 public:
  Channel();
  // Waits for the messages that were sent, and for the other ranks.
  ~Channel();

  int rank() const;
  int size() const;

  void send(int rank, const Message& message);
  void send_to_others(const Message& message);
  // The messages of one sender come in order. Transfers advance only during this call.
  std::optional<ReceivedMessage> receive();
  // How long to do something else before the next receive(): short while there is traffic.
  double pause_seconds() const;

  // Ends every rank of the job.
  [[noreturn]] void abort(int code);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string host_name();
// Such as "Open MPI v4.1.4". Does not start MPI.
std::string mpi_description();

}  // namespace icasweep
