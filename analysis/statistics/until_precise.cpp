#include <algorithm>

#include "analysis/statistics/looks.hpp"
#include "analysis/statistics/sequential_test.hpp"

namespace icasweep {
namespace {

// Also true of a median that is clearly never.
bool is_tight(const Estimate& estimate, double within) {
  return estimate.high <= estimate.value * (1 + within) && estimate.low >= estimate.value / (1 + within);
}

class UntilPrecise final : public SequentialTest {
 public:
  explicit UntilPrecise(StoppingContext& context) : context_(context) {}

  bool decide() override {
    const Sweep& sweep = context_.sweep;
    const std::int64_t trials = arms.front().wanted;
    if (trials == sweep.trials() || (trials > 0 && is_precise(summary_of(trials), sweep.stop()->within))) return false;
    for (Arm& arm : arms) arm.wanted = trials == 0 ? first_round(sweep) : std::min(round_after(trials), sweep.trials());
    return true;
  }

 private:
  CellSummary summary_of(std::int64_t trials) {
    const SolverTrials baseline = arms.front().trials->part({0, trials});
    if (arms.size() == 1) return context_.summarise.alone(arms.front().place, baseline);

    CellSummary cell = context_.summarise.pair(arms.back().place, baseline, arms.back().trials->part({0, trials}));
    // Holm's method will ask no more than this, whatever the other cells show.
    judge_together({&cell}, static_cast<double>(count_looks(context_.sweep) * context_.comparisons));
    return cell;
  }

  StoppingContext& context_;
};

}  // namespace

bool has_tight_figures(const CellSummary& cell, double within) {
  if (cell.speed_up.kind == SpeedUpKind::estimate) return is_tight(cell.speed_up, within);
  return std::ranges::all_of(
      cell.solvers, [&](const SolverSummary& solver) { return is_tight(solver.median_by(cell.criterion), within); });
}

bool is_precise(const CellSummary& cell, double within) {
  if (!has_tight_figures(cell, within)) return false;
  if (cell.verdict != Verdict::unclear) return true;
  const bool may_clear = cell.doubt == Doubt::within_chance || cell.doubt == Doubt::median_disagrees;
  const auto never_settles = [&](const SolverSummary& solver) {
    return solver.median_by(cell.criterion).value == never;
  };
  if (!std::ranges::all_of(cell.solvers, never_settles)) return !may_clear || has_tight_figures(cell, within / 2);
  return std::ranges::all_of(cell.solvers, [&](const SolverSummary& solver) {
    const Estimate share = solver.settled_share();
    return share.high - share.value <= within && share.value - share.low <= within;
  });
}

std::unique_ptr<SequentialTest> until_precise(StoppingContext& context, std::vector<Arm> arms) {
  auto test = std::make_unique<UntilPrecise>(context);
  test->arms = std::move(arms);
  return test;
}

}  // namespace icasweep
