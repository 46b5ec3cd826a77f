#include <fmt/format.h>

#include "experiments/storage/output_file.hpp"
#include "experiments/sweep/parameters.hpp"
#include "experiments/sweep/sweep.hpp"

namespace icasweep {
namespace {

constexpr std::string_view starter_head = R"json({
  // Check this sweep with `icasweep plan FILE`, and run it with `icasweep run FILE -o results.h5`.
  // For completion in an editor, run `icasweep schema > sweep.schema.json` and uncomment the next line.
  // "$schema": "./sweep.schema.json",

  "seed": 1,
  "trials": 200,  // in each cell; every solver sees the same samples in a trial

  // What to compare. The first is the baseline, and each takes the cell's parameters except those that it gives itself.
  // Without this key, there is one solver with no kicks and one with kicks.
  // "solvers": { "plain": {}, "paper": { "kicks": true }, "heavy": { "algorithm": "momentum", "momentum": 0.95 } },

  // Cells for which a formula is true are left out.
  // "exclude": ["step_size > 0.003 && kick_size >= 1"],

  // Traces for plots: at how many iterations, and for how many trials ICI and W are kept.
  // "record": { "checkpoints": 80, "ici_trials": 100, "unmixing_trials": 3 },

  // Each key is an axis, and each combination of values is a cell. Any parameter may move here from "fixed".
  // An axis is a list, {"linspace": [first, last, count]} or {"geomspace": [first, last, count]}.
  // Under a name of your own, it may also be
  //   parameters that move together: {"zip": {"step_size": [0.001, 0.01], "batch_size": [10, 100]}}
  //   or a space-filling design: {"sobol": {"step_size": {"log": [1e-4, 1e-2]}}, "points": 64}
  "grid": {
    "step_size": { "geomspace": [0.001, 0.004, 3] },
    "kick_size": [0.1, 0.3, 1]
  },

  // Parameters with one value. Those that are commented out show their defaults.
  "fixed": {
)json";

constexpr std::string_view starter_tail = R"json(    "mixing": [[1, 1], [-1, 1]]
  }
}
)json";

}  // namespace

std::string starter_sweep() {
  std::string text(starter_head);
  for (const Parameter& parameter : parameters()) {
    const bool in_grid = starter_head.find(fmt::format("\n    \"{}\":", parameter.name)) != std::string_view::npos;
    if (in_grid || parameter.default_json.empty() || parameter.is_constant) continue;
    // Only one budget may be given.
    const char* lead = parameter.name == "samples" ? "or: " : "";
    text +=
        fmt::format("    // {}\n    // {}\"{}\": {},\n\n", parameter.doc, lead, parameter.name, parameter.default_json);
  }
  return fmt::format("{}    // {}\n{}", text, parameters()[*parameter_index("mixing")].doc, starter_tail);
}

void write_starter(const std::filesystem::path& file, std::string_view text) {
  OutputFile(file, {}, [](const std::filesystem::path&) { return "is not empty"; }).publish(text);
}

}  // namespace icasweep
