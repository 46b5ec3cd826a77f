#include <algorithm>
#include <cmath>

#include "analysis/statistics/looks.hpp"
#include "analysis/statistics/sequential_test.hpp"

namespace icasweep {
namespace {

// A setting that is at most this much better than the leader counts as no better.
constexpr double indifference = 0.02;
// The level of the one-sided test by which a setting's median is clearly worse than the leader's.
constexpr double beaten_level = 0.02;
// A setting that loses a bare majority of the pairs may still have the better median; one that loses more hardly can.
constexpr double telling_share_lost = 0.6;
// With fewer trials, a leader could hide that it relapses.
constexpr std::int64_t fewest_for_evidence = 96;

class Race final : public SequentialTest {
 public:
  Race(StoppingContext& context, std::vector<Arm> settings) : context_(context), figures_(settings.size()) {
    arms = std::move(settings);
    last_round_ = first_round(context.sweep);
    while (round_after(last_round_) <= context.sweep.trials() / 2) last_round_ = round_after(last_round_);
    if (arms.size() == 1) chosen_after_ = 0;
  }

  bool decide() override {
    if (!chosen_after_ && hold_round()) return true;
    open_ = 1;
    Arm& winner = arms[leader_];
    const std::int64_t ceiling = context_.sweep.trials();
    measured_ = winner.wanted;
    if (winner.wanted == ceiling ||
        (winner.wanted > *chosen_after_ && is_precise(fresh_figures(winner.wanted), context_.sweep.stop()->within)))
      return false;
    winner.wanted =
        std::min(ceiling, round_after(std::max(winner.wanted, *chosen_after_ + fewest_for_an_interval - 1)));
    return true;
  }

  std::optional<Winner> winner() override {
    if (chosen_after_ && measured_ > *chosen_after_) {
      CellSummary figures = fresh_figures(measured_);
      const Flag flag = arms.size() > 1 ? flag_of(leader_)
                                        : ranking_flag(figures.baseline(), figures.criterion, context_.by_evidence);
      return Winner{std::move(figures), flag};
    }
    if (figures_[leader_].trials == 0) return {};
    return Winner{summary_of(leader_, {0, figures_[leader_].trials}), flag_of(leader_)};
  }

  std::pair<int, int> size_and_open() const override { return {static_cast<int>(arms.size()), open_}; }

 private:
  // Drops the settings that are beaten, and asks for the trials of the next round. False if it has chosen the winner.
  bool hold_round() {
    std::vector<std::size_t> survivors;
    if (round_ > 0) find_leader();
    for (std::size_t setting = 0; setting < arms.size(); ++setting) {
      if (round_ == 0 || setting == leader_ || !is_beaten(setting)) survivors.push_back(setting);
    }
    const bool caught_up =
        std::ranges::all_of(survivors, [&](std::size_t setting) { return arms[setting].wanted == round_; });
    const bool proven = !context_.by_evidence || criterion_ == Criterion::mean_ici || round_ >= fewest_for_evidence;
    if (round_ > 0 && caught_up && (round_ == last_round_ || (survivors.size() == 1 && proven))) {
      chosen_after_ = round_;
      return false;
    }
    // Settings that come back, since the leader has changed, first catch up.
    if (caught_up) round_ = round_ == 0 ? first_round(context_.sweep) : round_after(round_);
    for (const std::size_t setting : survivors) arms[setting].wanted = round_;
    open_ = static_cast<int>(survivors.size());
    return true;
  }

  void find_leader() {
    criterion_ = Criterion::mean_ici;
    for (std::size_t setting = 0; setting < arms.size(); ++setting) {
      const std::int64_t wanted = arms[setting].wanted;
      if (figures_[setting].trials != wanted) figures_[setting] = summary_of(setting, {0, wanted});
      const Criterion own = figures_[setting].criterion;
      const SolverSummary& solver = figures_[setting].baseline();
      if (!solver.noisy || (wanted == round_ && ranking_flag(solver, own, true) == Flag::none))
        criterion_ = std::min(criterion_, own);
    }
    // Among those that never settle, the nearest to it leads.
    const auto standing = [&](std::size_t setting) {
      const SolverSummary& solver = figures_[setting].baseline();
      const Rank rank{0, nullptr, &solver, flag_of(setting), criterion_};
      return std::tuple(rank.flag != Flag::none, arms[setting].wanted < round_, rank.standing(),
                        solver.median_by(Criterion::mean_ici).value);
    };
    leader_ = 0;
    for (std::size_t setting = 1; setting < arms.size(); ++setting) {
      if (standing(setting) < standing(leader_)) leader_ = setting;
    }
  }

  Flag flag_of(std::size_t setting) const {
    return ranking_flag(figures_[setting].baseline(), criterion_, context_.by_evidence);
  }

  // Whether the leader beats this setting on the trials that both have. Each round asks it anew, also of those dropped.
  bool is_beaten(std::size_t setting) const {
    const SolverSummary &own = figures_[setting].baseline(), &leading = figures_[leader_].baseline();
    const Flag flag = flag_of(setting);
    const bool flag_is_certain =
        flag == Flag::late ? share_of(own.late, own.trials).low > 0.5
        : flag == Flag::missed_source
            ? share_of(own.missing, own.trials).low > 0.5
            : !context_.by_evidence || share_of(own.relapsed, own.trials).low > tolerated_relapses;
    if (flag != Flag::none && flag_is_certain) return true;
    const double between = std::sqrt(own.median_by(criterion_).value * leading.median_by(criterion_).value);
    const std::int64_t shared = std::min(own.trials, leading.trials);
    std::int64_t lost = 0;
    PairCounts astride;  // the pairs with a trial on each side of that value: McNemar's test of the medians
    for (std::int64_t trial = 0; trial < shared; ++trial) {
      const auto costs = [&](Criterion criterion) {
        return std::pair(cost_of({*arms[setting].trials, own}, criterion, trial),
                         cost_of({*arms[leader_].trials, leading}, criterion, trial));
      };
      const auto [cost, to_beat] =
          costs(criterion_) == std::pair(never, never) ? costs(Criterion::mean_ici) : costs(criterion_);
      const double handicapped = cost / (1 - indifference);
      lost += handicapped < to_beat ? 0 : 1;
      if ((handicapped < between) != (to_beat < between)) ++(handicapped < between ? astride.wins : astride.losses);
    }
    return share_of(lost, shared).low > telling_share_lost ||
           (astride.losses > astride.wins && sign_test(astride) <= 2 * beaten_level);
  }

  CellSummary summary_of(std::size_t setting, TrialRange trials) const {
    return context_.summarise.alone(arms[setting].place, arms[setting].trials->part(trials), true);
  }

  // The winner's, on the trials that had no part in choosing it.
  CellSummary fresh_figures(std::int64_t end) const {
    return summary_of(leader_, {*chosen_after_, end - *chosen_after_});
  }

  StoppingContext& context_;
  std::vector<CellSummary> figures_;  // [setting], as of the latest round
  std::int64_t round_ = 0;            // the trials of the survivors
  std::int64_t last_round_;           // the other half of the trials is kept for the winner
  Criterion criterion_ = Criterion::settled_at;
  std::size_t leader_ = 0;
  std::optional<std::int64_t> chosen_after_;
  std::int64_t measured_ = 0;  // the winner's trials at the latest look
  int open_ = 0;
};

}  // namespace

std::unique_ptr<SequentialTest> race(StoppingContext& context, std::vector<Arm> arms) {
  return std::make_unique<Race>(context, std::move(arms));
}

}  // namespace icasweep
