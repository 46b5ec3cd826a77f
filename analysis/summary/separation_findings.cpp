#include "analysis/summary/separation_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/statistics/agreement.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

// The components for which the test holds, counted from 1.
std::vector<int> components_where(const SeparatedSignals& result, const std::function<bool(int)>& test) {
  std::vector<int> numbers;
  for (int k = 0; k < result.sources.rows(); ++k) {
    if (test(k)) numbers.push_back(k + 1);
  }
  return numbers;
}

std::string components_text(const std::vector<int>& numbers) {
  if (numbers.size() > 12) return counted(std::ssize(numbers), "component");
  return fmt::format("component{} {}", numbers.size() > 1 ? "s" : "", fmt::join(numbers, ", "));
}

std::string ending_text(const SeparatedSignals& result, double tolerance) {
  const SeparationEffort& effort = result.effort;
  const std::string work =
      fmt::format("{} ({}, {}) and {}", counted(effort.iterations(), "iteration"), counted(effort.updates, "update"),
                  counted(effort.newton_steps, "Newton step"), counted(effort.kicks, "kick"));
  const char* opening = result.ending == Ending::converged ? "Converged after"
                        : result.ending == Ending::stalled
                            ? "Not converged: no step raised the contrast any more, after"
                            : "Not converged: stopped at the limit of";
  return fmt::format("{} {}. The gradient is {:.2g}, and the tolerance {:g}.", opening, work, result.gradient,
                     tolerance);
}

void note_reductions(const SeparatedSignals& result, const std::vector<std::string>& channels,
                     std::vector<std::string>& notes) {
  const Whitening& whitening = result.whitening;
  std::int64_t varying = 0;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    if (whitening.deviation[static_cast<Eigen::Index>(channel)] > 0) {
      ++varying;
    } else {
      const bool is_missing = std::ranges::count(result.treatment.missing_channels, channel) > 0;
      notes.push_back(fmt::format("channel {} is {}, and is left out", channels[channel],
                                  is_missing ? "mostly missing" : "constant"));
    }
  }
  if (whitening.rank < varying) {
    notes.push_back(fmt::format("the {} channels have rank {}: the others are combinations of those, up to rounding",
                                varying, whitening.rank));
  }
  if (!result.room && result.sources.rows() < whitening.rank) {
    notes.push_back(fmt::format("{} of the variance is kept in {}", percent_text(whitening.variance_kept),
                                counted(result.sources.rows(), "component")));
  }
}

// Such as "7, 120-140 and 3 more stretches", counted from 1.
std::string stretches_text(const std::vector<Omission>& omissions, Omission kind) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> named;
  std::int64_t others = 0;
  for (auto first = std::ranges::find(omissions, kind); first != omissions.end();) {
    const auto end = std::find_if(first, omissions.end(), [&](Omission each) { return each != kind; });
    const auto from = first - omissions.begin() + 1, to = end - omissions.begin();
    if (named.size() < most_named) {
      named.push_back(from == to ? std::to_string(from) : fmt::format("{}-{}", from, to));
    } else {
      ++others;
    }
    first = std::find(end, omissions.end(), kind);
  }
  if (others > 0) named.push_back(counted(others, "more place"));
  return listed(named);
}

void note_treatment(const SeparatedSignals& result, std::optional<double> sample_rate,
                    std::vector<std::string>& notes) {
  const Treatment& treatment = result.treatment;
  const auto first = std::ranges::find_if(treatment.omissions, [](Omission why) { return why != Omission::none; });
  for (const auto& [kind, why] : {std::pair(Omission::missing, "with a missing value, whose sources are NaN"),
                                  {Omission::flat, "in which all channels are 0, or some stand still"},
                                  {Omission::clipped, "in which a channel is clipped"},
                                  {Omission::outlier, "far outside the others"}}) {
    if (const auto count = std::count(first, treatment.omissions.end(), kind); count > 0) {
      notes.push_back(fmt::format("the fit leaves out {} {}: {}", counted(count, "sample"), why,
                                  stretches_text(treatment.omissions, kind)));
    }
  }
  if (treatment.high_pass == 0) return;
  notes.push_back(fmt::format("the fit is to samples that were high-passed at {}, and the sources are unfiltered",
                              sample_rate ? fmt::format("{:.3g} Hz", treatment.high_pass * *sample_rate)
                                          : fmt::format("one cycle in {:.0f} samples", 1 / treatment.high_pass)));
}

void warn_of_clipping(const SeparatedSignals& result, const std::vector<std::string>& channels,
                      std::vector<std::string>& warnings) {
  std::vector<std::string> names;
  for (const int channel : result.clipped_channels) names.push_back(channels[channel]);
  if (names.empty()) return;
  const bool left_out = std::ranges::count(result.treatment.omissions, Omission::clipped) > 0;
  warnings.push_back(fmt::format("channel{} {} {} clipped, so the sources are wrong there{}",
                                 names.size() > 1 ? "s" : "", abridged(listed(names), 400),
                                 names.size() > 1 ? "are" : "is", left_out ? "" : ", and may be mixed throughout"));
}

// As ICASSO measures it, for the cluster of each of the result's own components.
std::vector<double> agreement_across_restarts(const SeparatedSignals& result) {
  if (result.restarts.empty()) return {};
  std::vector<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> white{
      (result.unmixing * result.whitening.backward).cast<float>()};
  for (const Eigen::MatrixXd& unmixing : result.restarts)
    white.emplace_back((unmixing * result.whitening.backward).cast<float>());
  std::vector<const float*> rows(white.size());
  std::ranges::transform(white, rows.begin(), [](const auto& matrix) { return matrix.data(); });
  return agreement_of(rows, static_cast<int>(result.unmixing.rows())).of_first_trial;
}

void warn_of_weak_results(const SeparatedSignals& result, Score score, std::vector<std::string>& warnings) {
  const std::int64_t d = result.sources.rows();
  const std::int64_t samples = result.fitted_samples;
  if (d == 1) warnings.emplace_back("there is only one component, so nothing was separated");
  if (samples < 5 * d * d) {
    warnings.push_back(fmt::format("{} are few for {}, which may fit noise; record more, or keep fewer components",
                                   counted(samples, "sample"), counted(d, "component")));
  }
  const std::vector<int> unsuited = components_where(result, [&](int k) { return !result.score_suits[k]; });
  if (!unsuited.empty()) {
    warnings.push_back(fmt::format("the {} score does not suit {}, which may still be mixed{}",
                                   score_names[static_cast<std::size_t>(score)], components_text(unsuited),
                                   score == Score::extended ? "" : "; set nonlinearity to extended"));
  }
  const std::vector<int> gaussian = components_where(result, [&](int k) { return result.nearly_gaussian[k]; });
  if (gaussian.size() > 1) {
    warnings.push_back(
        fmt::format("{} are nearly Gaussian, and may be any mixture of one another", components_text(gaussian)));
  }
}

SeparationFindings describe_room(const SeparatedSignals& result, const std::vector<std::string>& channels) {
  SeparationFindings findings;
  findings.ending = fmt::format("The room model took {} on frames of {}. The sources sum to channel {}.",
                                counted(result.effort.updates, "round"), counted(result.room->frame, "sample"),
                                channels[result.room->reference]);
  note_reductions(result, channels, findings.notes);
  note_treatment(result, {}, findings.notes);
  warn_of_clipping(result, channels, findings.warnings);
  if (result.sources.rows() == 1) findings.warnings.emplace_back("only one source was found, so nothing was separated");
  if (result.outputs_depend) {
    findings.warnings.emplace_back(
        "the outputs are not separated, or only in part: some rise and fall together. The room may echo for too "
        "long, the sources may move, or there may be more of them than microphones");
  }
  return findings;
}

}  // namespace

SeparationFindings describe_separation(const SeparatedSignals& result, const SeparationOptions& options,
                                       const std::vector<std::string>& channels) {
  if (result.room) return describe_room(result, channels);
  SeparationFindings findings{ending_text(result, options.tolerance), {}, {}, agreement_across_restarts(result)};
  note_reductions(result, channels, findings.notes);
  note_treatment(result, options.sample_rate, findings.notes);
  warn_of_clipping(result, channels, findings.warnings);
  if (result.effort.restarts > 0) {
    findings.notes.push_back(fmt::format("W blew up, so the fit needed {}; the last began with step_size {:.3g}",
                                         counted(result.effort.restarts, "restart"), result.effort.step_size));
  }
  warn_of_weak_results(result, options.solver.score, findings.warnings);
  if (result.outputs_depend)
    findings.warnings.emplace_back("the outputs are not separated: each holds echoes of another; try the room model");
  return findings;
}

}  // namespace icasweep
