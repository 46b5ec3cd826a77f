// A libFuzzer target for the readers of sweeps and of matrix files; docs/architecture.md says how to run it.
// An input is a sweep, then a --set assignment after each form feed. Only InputError may come of it.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "experiments/sweep/kinds.hpp"
#include "experiments/sweep/sweep.hpp"
#include "icasweep/error.hpp"

namespace {

using namespace icasweep;

// What a worker makes of the resolved sweep must be the same sweep.
void check_round_trip(const Sweep& sweep) {
  const Sweep again = parse_sweep(sweep.resolved_json());
  bool same = again.resolved_json() == sweep.resolved_json() && again.trace_options() == sweep.trace_options();
  for (const Place place : {Place{0}, sweep.place_count() / 2, sweep.place_count() - 1}) {
    same = same && again.run_key(place) == sweep.run_key(place) && again.excluded(place) == sweep.excluded(place) &&
           again.describe_cell(place) == sweep.describe_cell(place) &&
           sweep.run(place).problem.dimension() <= sweep.max_dimension();
  }
  if (!same) std::abort();
}

std::optional<Sweep> sweep_of(std::string_view text) {
  std::vector<std::string> overrides;
  for (std::size_t feed = 0; (feed = text.rfind('\f')) != std::string_view::npos; text = text.substr(0, feed)) {
    overrides.emplace_back(text.substr(feed + 1));
  }
  try {
    return parse_sweep(text, "sweep", overrides);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  // A random sweep must not open the host's files.
  for (const char* key : {"file", "sources", "observations"}) {
    if (text.contains(key)) return 0;
  }
  if (const auto sweep = sweep_of(text)) check_round_trip(*sweep);
  try {
    const auto rows = parse_matrix_text(text);
    if (rows.size() != rows.front().size()) std::abort();
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
