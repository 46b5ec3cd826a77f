#include "icasweep/measures.hpp"

#include <algorithm>

#include "icasweep/tile.hpp"
#include "solver/kernels/scalar.hpp"

namespace icasweep {
namespace {

TrialSummary measures_of_transfer(Eigen::MatrixXd transfer) {
  const scalar::LaneLayout<int> layout{static_cast<int>(transfer.rows())};
  std::vector<double> space(static_cast<std::size_t>(scratch_rows(layout.size)) * layout.size);
  TrialSummary summary;
  scalar::measure_known_sources<scalar::LaneLayout<int>>({transfer.data(), layout}, true, scalar::NoteIn{summary},
                                                         {{space.data(), layout}, scratch_rows(layout.size)});
  return summary;
}

}  // namespace

double ici(const Eigen::Ref<const Eigen::MatrixXd>& transfer) { return measures_of_transfer(transfer).final_ici; }

double amari_index(const Eigen::Ref<const Eigen::MatrixXd>& transfer) {
  return measures_of_transfer(transfer).final_amari;
}

std::vector<Measure> measures_of(Judge judge) {
  std::vector<Measure> measures;
  std::ranges::copy_if(measure_table, std::back_inserter(measures),
                       [&](const Measure& measure) { return measure.judge.value_or(judge) == judge; });
  return measures;
}

TrialSummary diverged_trial(Judge judge) {
  TrialSummary summary{Status::diverged};
  for (const Measure& measure : measures_of(judge)) summary.*measure.field = measure.worst();
  return summary;
}

std::vector<Trace> TraceOptions::traces(Judge judge) const {
  std::vector<Trace> kept;
  for (const Measure& measure : measures_of(judge)) {
    if (!measure.traced) continue;
    kept.push_back({std::string(measure.path), measure.meaning, ici_trials, std::ssize(checkpoints), measure});
  }
  kept.push_back({"unmixing", "W", unmixing_trials, std::ssize(checkpoints)});
  if (judge == Judge::held_out) kept.push_back({"final_unmixing", "W at the end", final_unmixing_trials, 1, {}, true});
  std::erase_if(kept, [](const Trace& trace) { return trace.trials == 0; });
  return kept;
}

}  // namespace icasweep
