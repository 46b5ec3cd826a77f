#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/mpi/packed_iarchive.hpp>
#include <boost/mpi/packed_oarchive.hpp>
#include <boost/serialization/map.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <type_traits>

#include "runner/mpi/messages.hpp"

// Messages as bytes. Vectors of this type are copied whole, not element by element.

BOOST_IS_BITWISE_SERIALIZABLE(icasweep::TrialSummary)

namespace icasweep {

using PackedMessage = boost::mpi::packed_oarchive::buffer_type;

template <class Archive, class Body>
void transfer(Archive& archive, Body& body) {
  const auto fields = [&](auto&... field) { ((archive & field), ...); };
  using Kind = std::remove_const_t<Body>;
  if constexpr (std::is_same_v<Kind, Setup>) {
    fields(body.sweep, body.samples, body.code_paths, body.plug_ins);
  } else if constexpr (std::is_same_v<Kind, Assignment>) {
    fields(body.tile, body.runs, body.trials.first, body.trials.count);
  } else if constexpr (std::is_same_v<Kind, Ready>) {
    fields(body.host, body.process.fingerprints, body.process.workers, body.process.gpu_uuid);
  } else if constexpr (std::is_same_v<Kind, TileReport>) {
    fields(body.tile, body.finished, body.share, body.seconds);
    fields(body.results.summaries, body.results.traces);
  } else if constexpr (std::is_same_v<Kind, StopRequest>) {
    fields(body.reason);
  } else if constexpr (std::is_same_v<Kind, Failure>) {
    fields(body.message);
  } else {
    static_assert(std::is_empty_v<Kind>);
  }
}

inline PackedMessage pack(MPI_Comm world, const Message& message) {
  PackedMessage bytes;
  boost::mpi::packed_oarchive archive(world, bytes);
  std::visit([&](const auto& body) { transfer(archive, body); }, message);
  return bytes;
}

// `kind` is the message's index in the variant.
inline Message unpack(MPI_Comm world, int kind, PackedMessage& bytes) {
  boost::mpi::packed_iarchive archive(world, bytes);
  return boost::mp11::mp_with_index<std::variant_size_v<Message>>(kind, [&](auto index) {
    Message message(std::in_place_index<index>);
    transfer(archive, std::get<index>(message));
    return message;
  });
}

}  // namespace icasweep
