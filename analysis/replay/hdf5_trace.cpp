#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "analysis/replay/replay.hpp"
#include "experiments/build_info.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

FileKind replay_kind() {
  FileKind kind{"replay",
                {"separated", "unmixing", "mixing", "turn_generator", "kick_iteration", "kick_change"},
                {"solver", "iteration", "row", "column", "kick", "first_hit", "settled_at", "@sweep", "@cell",
                 "@parameters", "@trial", "@build"}};
  for (const Measure& measure : measure_table) kind.described.emplace_back(measure.path);
  return kind;
}

// A variable that is written from its start to its end, a slab at a time.
template <Element T>
class AppendedVariable {
 public:
  AppendedVariable(LabelledWriter& file, std::string name, const std::vector<std::string>& dimensions,
                   const std::string& meaning)
      : file_(file), name_(std::move(name)) {
    file_.add_variable<T>(name_, dimensions, meaning);
  }

  void add(T value) {
    slab_.push_back(value);
    if (slab_.size() == 1 << 15) flush();
  }

  void add_rows(const Eigen::MatrixXd& matrix) {
    for (const double entry : matrix.reshaped<Eigen::RowMajor>()) add(entry);
  }

  // Fills the variable up to that many elements, and writes what is held.
  void pad_to(std::int64_t size, T padding) {
    while (written_ + std::ssize(slab_) < size) add(padding);
    flush();
  }

 private:
  void flush() {
    if (!slab_.empty()) file_.write<T>(name_, slab_, written_);
    written_ += std::ssize(slab_);
    slab_.clear();
  }

  LabelledWriter& file_;
  std::string name_;
  std::vector<T> slab_;
  std::int64_t written_ = 0;
};

std::int64_t kicks_within(const SolverOptions& options) {
  std::int64_t count = 0;
  while (options.kick && count < options.iterations &&
         std::round(options.kick->times(count + 1)) <= static_cast<double>(options.iterations)) {
    ++count;
  }
  return count;
}

std::int64_t most_iterations(const ReplayedTrial& trial) {
  return std::ranges::max_element(trial.runs, {}, [](const Run& run) { return run.options.iterations; })
      ->options.iterations;
}

void require_room_for_trace(const std::filesystem::path& file, const ReplayedTrial& trial) {
  const double bytes = 8.0 * (trial.dimension * trial.dimension + 3) * static_cast<double>(most_iterations(trial)) *
                       static_cast<double>(trial.runs.size());
  if (const auto room = free_bytes(file); !room || bytes < static_cast<double>(*room)) return;
  throw InputError(fmt::format("{} needs {:.0f} MB, which its disk does not have; make room, or choose one --solver",
                               file.string(), bytes / 1e6));
}

class Hdf5Trace : public TraceWriter {
 public:
  Hdf5Trace(const std::filesystem::path& path, const ReplayedTrial& trial)
      : trial_(trial),
        points_(most_iterations(trial) + 1),
        entries_(trial.dimension * trial.dimension),
        file_(path, replay_kind(), trial.permissions) {
    describe(trial);
    using Dimensions = std::vector<std::string>;
    for (const Measure& measure : trial.measures) {
      measured_.emplace_back(file_, std::string(measure.path), Dimensions{"solver", "iteration"},
                             std::string(measure.meaning));
    }
    separated_.emplace(file_, "separated", Dimensions{"solver", "iteration"}, "1 where the trial is separated");
    unmixing_.emplace(file_, "unmixing", Dimensions{"solver", "iteration", "row", "column"}, "W");
    for (const Run& run : trial.runs) kicks_ = std::max(kicks_, kicks_within(run.options));
    if (kicks_ == 0) return;
    file_.add_dimension("kick", kicks_);
    // Unless the sweep names its solvers, only one is kicked.
    Dimensions by_kick = trial.sweep.names_solvers() ? Dimensions{"solver", "kick"} : Dimensions{"kick"};
    kick_iteration_.emplace(file_, "kick_iteration", by_kick, "the update before the kick");
    by_kick.insert(by_kick.end(), {"row", "column"});
    kick_change_.emplace(file_, "kick_change", by_kick, "what it added to W");
  }

  void add(std::size_t /*run*/, const Iterate& iterate) override {
    for (std::size_t i = 0; i < measured_.size(); ++i) measured_[i].add(iterate.measures.*trial_.measures[i].field);
    separated_->add(iterate.separated ? 1 : 0);
    unmixing_->add_rows(iterate.unmixing);
    if (iterate.kick == 0) return;
    kick_iteration_.value().add(static_cast<double>(iterate.iteration));
    kick_change_.value().add_rows(iterate.kick_change);
  }

  // The padding is what follows a divergence, or the end of a shorter run.
  void end_run(std::size_t run, const TrialSummary& summary) override {
    constexpr double blank = std::numeric_limits<double>::quiet_NaN();
    const auto done = static_cast<std::int64_t>(run);
    file_.write<double>("first_hit", {&summary.first_hit, 1}, done);
    file_.write<double>("settled_at", {&summary.settled_at, 1}, done);
    for (std::size_t i = 0; i < measured_.size(); ++i) {
      measured_[i].pad_to(done * points_ + trial_.runs[run].options.iterations + 1, trial_.measures[i].worst());
      measured_[i].pad_to((done + 1) * points_, blank);
    }
    separated_->pad_to((done + 1) * points_, 0);
    unmixing_->pad_to((done + 1) * points_ * entries_, blank);
    if (kicks_ == 0 || (!trial_.sweep.names_solvers() && !trial_.runs[run].options.kick)) return;
    kick_iteration_->pad_to(++kick_lists_ * kicks_, blank);
    kick_change_->pad_to(kick_lists_ * kicks_ * entries_, blank);
  }

  void publish() override { file_.publish(); }

 private:
  void add_matrix(const std::string& name, const std::string& meaning, const Eigen::MatrixXd& matrix) {
    AppendedVariable<double> variable(file_, name, {"row", "column"}, meaning);
    variable.add_rows(matrix);
    variable.pad_to(entries_, 0);
  }

  void describe(const ReplayedTrial& trial) {
    std::vector<std::string> solvers(trial.places.size());
    std::ranges::transform(trial.places, solvers.begin(), [&](Place place) { return trial.sweep.solver_name(place); });
    file_.add_coordinate("solver", solvers);
    file_.add_index("iteration", points_);
    file_.add_index("row", trial.dimension);
    file_.add_index("column", trial.dimension);
    file_.add_variable<double>("first_hit", {"solver"});
    file_.add_variable<double>("settled_at", {"solver"});
    add_matrix("mixing", "A", mixing_matrix(trial.runs.front().problem, trial.id));
    if (trial.runs.front().problem.moves())
      add_matrix("turn_generator", "K, along which the mixture turns", turn_generator(trial.dimension, trial.id));
    file_.set_attribute(whole_file, "sweep", trial.sweep.resolved_json());
    file_.set_attribute(whole_file, "cell", trial.sweep.cell_of(trial.places.front()));
    file_.set_attribute(whole_file, "parameters", trial.sweep.describe_cell(trial.places.front()));
    file_.set_attribute(whole_file, "trial", trial.id.trial);
    file_.set_attribute(whole_file, "build", build_description());
  }

  const ReplayedTrial& trial_;
  std::int64_t points_;   // of one solver: the start, and each iteration
  std::int64_t entries_;  // of a matrix
  std::int64_t kicks_ = 0;
  std::int64_t kick_lists_ = 0;
  LabelledWriter file_;
  std::vector<AppendedVariable<double>> measured_;
  std::optional<AppendedVariable<double>> unmixing_, kick_iteration_, kick_change_;
  std::optional<AppendedVariable<std::uint8_t>> separated_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_hdf5_trace(const std::filesystem::path& file, const ReplayedTrial& trial) {
  require_room_for_trace(file, trial);
  return std::make_unique<Hdf5Trace>(file, trial);
}

}  // namespace icasweep
