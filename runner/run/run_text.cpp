#include <fmt/format.h>

#include <cmath>

#include "experiments/text/wording.hpp"
#include "runner/run/run.hpp"

namespace icasweep {

double Progress::share() const {
  return decided_and_all ? static_cast<double>(decided_and_all->first) / static_cast<double>(decided_and_all->second)
                         : done / static_cast<double>(total);
}

std::string Progress::text() const {
  const double rate = (done - static_cast<double>(done_before)) / seconds;
  return fmt::format("{} {}, {} results/s{}", percent_text(share()), decided_and_all ? "decided" : "done",
                     rate < 100 ? fmt::format("{:.2g}", rate) : count_text(std::llround(rate)),
                     decided_and_all ? "" : ", " + duration_text(seconds_left) + " left");
}

std::string RunOutcome::stop_text(const std::string& reason, const std::filesystem::path& output) const {
  if (!share_saved) return fmt::format("Stopped {} before any work. The same command starts again.", reason);
  return fmt::format("Stopped {} with {} of the results saved in {}. The same command continues.", reason,
                     percent_text(*share_saved), output.string());
}

}  // namespace icasweep
