#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "icasweep/choices.hpp"

namespace icasweep {

inline constexpr double never = std::numeric_limits<double>::infinity();

// A trial is settled if it is separated throughout the last tenth of its updates, and so from this count or sooner.
constexpr std::int64_t latest_settling(std::int64_t iterations) { return iterations - (iterations + 9) / 10; }

// mean_ici is of the last update, and of every eighth before it in the second half.
constexpr bool is_averaged(std::int64_t iteration, std::int64_t iterations) {
  return 2 * iteration > iterations && (iterations - iteration) % 8 == 0;
}

// What became of one trial. measure_table says what each number means; those of another judge stay 0.
struct TrialSummary {
  Status status = Status::pending;
  double first_hit = 0;
  double settled_at = 0;
  double final_ici = 0;
  double final_amari = 0;
  double final_contrast = 0;
  double final_gradient_norm = 0;
  double final_rescaled_contrast = 0;
  double work_to_settle = 0;
  double mean_ici = 0;
  double final_missed = 0;

  bool operator==(const TrialSummary&) const = default;
};

// One number of a TrialSummary. Tiles, results files, replays, exports, summaries and reports all follow this.
struct Measure {
  enum class Kind : std::uint8_t {
    time,   // a count of updates, or never
    work,   // a count of samples, or never
    error,  // not negative, and lower is better; the threshold bounds the one that is traced
    merit,  // higher is better
  };
  std::string_view name;
  std::string_view meaning;
  double TrialSummary::* field;
  Kind kind;
  std::optional<Judge> judge = {};  // that takes it, unless every judge does
  std::string_view path = {};       // its name in a replay, if it is also taken before the end
  bool traced = false;              // whether results files keep that path
  bool summarised = true;
  int since_format = 1;  // the first format of results files to hold it; a new measure takes the next

  constexpr bool is_count() const { return kind == Kind::time || kind == Kind::work; }
  // That of a diverged trial.
  constexpr double worst() const { return kind == Kind::merit ? -never : never; }
};

inline constexpr auto measure_table = std::to_array<Measure>({
    {"first_hit", "updates made when first separated", &TrialSummary::first_hit, Measure::Kind::time},
    {"settled_at", "updates after which it stayed separated", &TrialSummary::settled_at, Measure::Kind::time},
    {"final_ici", "ICI", &TrialSummary::final_ici, Measure::Kind::error, Judge::known_sources, "ici", true},
    {"final_amari", "Amari index", &TrialSummary::final_amari, Measure::Kind::error, Judge::known_sources, "amari",
     false, false},
    {"final_contrast", "mean log-likelihood of the held-out samples", &TrialSummary::final_contrast,
     Measure::Kind::merit, Judge::held_out, "contrast", true},
    {"final_gradient_norm", "norm of the relative gradient on the held-out samples, in standard errors",
     &TrialSummary::final_gradient_norm, Measure::Kind::error, Judge::held_out, "gradient_norm", true},
    {"final_rescaled_contrast", "mean log-likelihood of the held-out samples, with each output at its best scale",
     &TrialSummary::final_rescaled_contrast, Measure::Kind::merit, Judge::held_out, "", false, true, 2},
    {"work_to_settle",
     "times that a sample was put through a W, up to settled_at",
     &TrialSummary::work_to_settle,
     Measure::Kind::work,
     {},
     "",
     false,
     true,
     2},
    {"mean_ici", "mean ICI over the second half of the updates", &TrialSummary::mean_ici, Measure::Kind::error,
     Judge::known_sources, "", false, true, 2},
    {"final_missed", "sources that are the largest in no output", &TrialSummary::final_missed, Measure::Kind::error,
     Judge::known_sources, "", false, false, 2},
});

// The rows of the table that this judge takes.
std::vector<Measure> measures_of(Judge judge);

TrialSummary diverged_trial(Judge judge);

// Gives a trial that did not diverge its status. `settled_at` comes as the start of its last separated stay, and
// becomes never if that stay is too short.
constexpr void decide_settling(TrialSummary& trial, std::int64_t iterations) {
  if (trial.settled_at > static_cast<double>(latest_settling(iterations))) trial.settled_at = never;
  trial.status = trial.settled_at == never ? Status::unsettled : Status::settled;
}

constexpr double mean_ici_of(double sum, const TrialSummary& trial, std::int64_t iterations) {
  const std::int64_t terms = (iterations - iterations / 2 + 7) / 8;
  return terms == 0 ? trial.final_ici : sum / static_cast<double>(terms);
}

}  // namespace icasweep
