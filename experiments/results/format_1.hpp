#pragma once

#include <string>

#include "experiments/sweep/sweep.hpp"

// All the ways in which format 1 differs from today's. ResultsReader alone uses this, to convert as it reads.
namespace icasweep::format_1 {

// It had one fingerprint for all the code. This is the released build's, whose numbers today's build still computes:
// the tests replay its files.
inline constexpr std::string_view released_fingerprint = "07ad2a852ae78822";

// It called a trial settled if its last iterate was separated. Its sweeps have one length. It did not count the work
// of guided kicks, which stays unknown.
inline void convert(TrialSummary& trial, const Sweep& sweep, Place place) {
  if (trial.status == Status::settled) decide_settling(trial, sweep.most_iterations());
  trial.final_rescaled_contrast = trial.final_contrast;
  if (trial.settled_at == never || !sweep.rereads_samples(place))
    trial.work_to_settle = trial.settled_at * static_cast<double>(sweep.batch_size(place));
}

// It had only double precision.
inline Sweep stored_sweep(const Sweep& sweep) { return sweep.with_default("precision", R"("double")"); }

// Its default threshold had no bound for each output.
inline Run stored_run(Run run) {
  run.options.threshold = run.options.threshold.value_or(default_threshold(run.problem.dimension()));
  return run;
}

// What cannot be converted, as a clause; empty if all can.
inline std::string what_differs(const Sweep& sweep) {
  if (sweep.judge() == Judge::held_out) {
    return "its final_rescaled_contrast is only final_contrast, which is lower with whiteness than without";
  }
  for (Place place = 0; default_threshold(sweep.max_dimension()) > default_row_threshold && place < sweep.cell_count();
       ++place) {
    if (!sweep.excluded(place) && sweep.run_key(place).threshold < 0) {
      return "its default threshold has no bound for each output, so a trial may count as separated while one is mixed";
    }
  }
  return "";
}

}  // namespace icasweep::format_1
