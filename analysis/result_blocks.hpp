#pragma once

#include "experiments/results/results_reader.hpp"

namespace icasweep {

// Reads all the trials of these cells in bounded memory. Calls visit(first_trial, block) for each block, which is
// [trial][solver][cell].
void read_in_blocks(const ResultsReader& results, CellRange cells, const auto& visit) {
  constexpr std::int64_t block_size = 32'000;  // few enough to stay in the cache
  const Sweep& sweep = results.sweep();
  const std::int64_t step = std::max<std::int64_t>(1, block_size / (sweep.solver_count() * cells.count));
  for (std::int64_t first = 0; first < sweep.trials(); first += step)
    visit(first, results.read({first, std::min(step, sweep.trials() - first)}, cells));
}

}  // namespace icasweep
