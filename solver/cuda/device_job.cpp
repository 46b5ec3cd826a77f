// The host's side of a tile on a GPU: it lays out the memory and launches the stages.

#include "solver/cuda/device_job.hpp"

#include <deque>
#include <map>

#include "solver/cuda/device.hpp"
#include "solver/cuda/timetables.hpp"

namespace icasweep::cuda {
namespace {

// A stretch takes at most a few tenths of a second, so that signals and progress are not held up: the first bound is
// for a device that is full, and the second for one thread alone.
constexpr double operations_per_stretch = 1e11;
constexpr double thread_operations_per_stretch = 2e7;
constexpr double ticks_per_stretch = longest_stretch;

// Of one trial. Samples come in blocks, and a stretch may begin and end inside one.
std::int64_t draws_for(const Family& family, std::int64_t updates) {
  return family.uses_moments() ? updates : updates * family.batch_size / scalar::draws_per_block + 2;
}
std::size_t draw_bytes(const Family& family) {
  const int values = family.uses_moments()
                         ? with_dimension(family.dimension(),
                                          [](auto d) { return scalar::MomentBatch<decltype(d)::value>::vectors(true); })
                         : scalar::draws_per_block * family.dimension();
  return values * (family.precision == Precision::mixed ? sizeof(float) : sizeof(double));
}
double update_bytes(const Family& family) { return static_cast<double>(draws_for(family, 1) * draw_bytes(family)); }

class DeviceJob {
 public:
  DeviceJob(Job& job, Device& device)
      : job_(job),
        device_(device),
        threads_(std::ssize(job.paths) * job.trials.count),
        timetables_(job.dimension, job.family.batch_size) {
    launch_.dimension = job.dimension;
    launch_.form = job.form();
    launch_.precision = job.family.precision;
    launch_.batch_size = static_cast<int>(job.family.batch_size);
    launch_.iterations = job.family.iterations;
    launch_.seed = job.seed;
    launch_.first_trial = job.trials.first;
    launch_.run_count = std::ssize(job.runs);
    launch_.path_count = std::ssize(job.paths);
    launch_.state_rows = job.needs.state_rows;
    launch_.checkpoint_count = std::ssize(job.traces.checkpoints);
    send_laws();
    send_paths();
    const std::size_t state_bytes =
        with_dimension(job.dimension, [](auto d) { return sizeof(TrialState<decltype(d)::value>); });
    launch_.states = states_.reserve(threads_ * state_bytes);
    launch_.summaries = summaries_.upload(job.results.summaries);
    launch_.algorithm_states = algorithm_states_.reserve(threads_ * launch_.state_rows * job.dimension);
    launch_.watches = watches_.reserve(job.results.summaries.size());
    launch_.working_watches = working_watches_.reserve(job.results.summaries.size());
    for (const Trace& trace : job.kept) {
      launch_.traces[launch_.trace_count++] = {traces_.emplace_back(device).upload(job.results.traces[trace.name]),
                                               job.trials_below(trace.trials),
                                               trace.measure ? trace.measure->field : nullptr};
      traced_threads_ = std::max(traced_threads_, job.trials_below(trace.trials) * launch_.path_count);
    }
  }

  bool solve() {
    const int longest = stretch_length();
    launch_.batches = batches_.reserve(job_.trials.count * draws_for(job_.family, longest) * draw_bytes(job_.family));
    device_.launch(Stage::start, launch_, threads_);
    for (record(); launch_.done < job_.family.iterations; record()) {
      const Timetables::Stretch& stretch =
          timetables_.next(static_cast<int>(std::min<std::int64_t>(longest, next_stop() - launch_.done)));
      if (!advance(stretch)) return false;
    }
    device_.launch(Stage::finish, launch_, threads_);
    summaries_.download(job_.results.summaries);
    for (std::size_t index = 0; index < traces_.size(); ++index)
      traces_[index].download(job_.results.traces[job_.kept[index].name]);
    return true;
  }

 private:
  // False if the job was abandoned.
  bool advance(const Timetables::Stretch& stretch) {
    launch_.length = stretch.length;
    launch_.ticks = ticks_.upload(stretch.ticks);
    launch_.attempts = stretch.attempts.empty() ? nullptr : attempts_.upload(stretch.attempts);
    launch_.draws_per_trial = draws_for(job_.family, stretch.length);
    device_.launch(Stage::draw, launch_, job_.trials.count * launch_.draws_per_trial);
    const std::int64_t at_once = stretch.attempts.empty() ? threads_ : guided_threads(stretch);
    for (std::int64_t first = 0; first < threads_; first += at_once) {
      if (first > 0) device_.wait();
      const std::int64_t threads = std::min(at_once, threads_ - first);
      launch_.first_thread = first;
      device_.launch(stretch.attempts.empty() ? Stage::advance : Stage::guide, launch_, threads);
      launch_.first_thread = 0;
      if (!job_.progress.add(static_cast<double>(stretch.length) * threads, never)) return false;
    }
    launch_.done += stretch.length;
    return true;
  }

  // A guided kick draws and scores its window up to seven times, so its threads are launched in parts.
  std::int64_t guided_threads(const Timetables::Stretch& stretch) const {
    const double d = job_.dimension;
    const int samples = std::ranges::max(stretch.attempts, {}, &scalar::GuidedAttempt::samples).samples;
    return std::max<std::int64_t>(device_.ample_threads(),
                                  std::llround(operations_per_stretch / (7 * samples * d * (70 + 4 * d))));
  }

  std::int64_t next_checkpoint() const {
    const bool remains = traced_threads_ > 0 && launch_.checkpoint < launch_.checkpoint_count;
    return remains ? job_.traces.checkpoints[launch_.checkpoint] : std::numeric_limits<std::int64_t>::max();
  }
  std::int64_t next_stop() const { return std::min(next_checkpoint(), job_.family.iterations); }
  void record() {
    for (; next_checkpoint() <= launch_.done; ++launch_.checkpoint)
      device_.launch(Stage::record, launch_, traced_threads_);
  }

  int stretch_length() const {
    const double d = job_.dimension;
    const double size = launch_.batch_size;
    const double trials = job_.trials.count;
    const double update = d * d * (d + 16 + (launch_.form.by_moments ? d * d : 2 * size));
    const double all = update * threads_ + 40 * d * size * trials;
    const double length =
        std::min({device_.batch_bytes() / (trials * update_bytes(job_.family)), operations_per_stretch / all,
                  thread_operations_per_stretch / update, ticks_per_stretch / timetables_.size(),
                  static_cast<double>(job_.family.iterations)});
    return static_cast<int>(std::max(length, 1.0));
  }

  void send_laws() {
    const std::uint64_t* gaussian = gaussian_table().pieces;
    launch_.gaussian = {gaussian_.upload({gaussian, gaussian + QuantileTable::size})};
    const std::uint64_t* pieces = pieces_.upload(job_.laws.pieces);
    ICA_FOR(source, job_.dimension) {
      if (job_.laws.table_of[source] != 0) launch_.laws[source] = {pieces + job_.laws.table_of[source]};
    }
  }

  void send_paths() {
    const std::int64_t start_size = start_doubles(job_.dimension);
    std::vector<DevicePath> paths;
    std::vector<double> starts;
    std::map<std::size_t, std::int64_t> first_start;
    for (const auto& [run, run_count] : job_.paths) {
      const bool varies = job_.starts.varies(run);
      const auto [found, is_new] = first_start.emplace(job_.starts.first_alike(run), std::ssize(starts) / start_size);
      for (std::int64_t trial = 0; is_new && trial < (varies ? job_.trials.count : 1); ++trial) {
        TrialStart& start = job_.starts.of(run, job_.trials.first + trial);
        for (const Eigen::MatrixXd* matrix : {&start.transfer(), &start.mixing(), &start.inverse_mixing()}) {
          starts.insert(starts.end(), matrix->data(), matrix->data() + matrix->size());
        }
        starts.push_back(start.size_limit());
        job_.starts.forget_trials();
      }
      const SolverOptions& options = job_.runs[run].options;
      const KickOptions kick = options.kick.value_or(KickOptions());
      if (kick.kind == KickKind::guided)
        launch_.rereadings = rereadings_.reserve(threads_ * scalar::GuidedPace::most_attempts);
      paths.push_back({static_cast<std::int64_t>(run), run_count, job_.constants[run], kick.kind, kick.noise, kick.size,
                       timetables_.add(options), found->second, varies});
    }
    launch_.paths = paths_.upload(paths);
    launch_.thresholds = thresholds_.upload(job_.thresholds);
    launch_.starts = starts_.upload(starts);
  }

  Job& job_;
  Device& device_;
  std::int64_t threads_;
  std::int64_t traced_threads_ = 0;
  Timetables timetables_;
  Launch launch_{};
  DeviceArray<std::uint64_t> gaussian_{device_}, pieces_{device_};
  DeviceArray<DevicePath> paths_{device_};
  DeviceArray<Thresholds> thresholds_{device_};
  DeviceArray<scalar::Watch> watches_{device_}, working_watches_{device_};
  DeviceArray<double> starts_{device_}, algorithm_states_{device_};
  DeviceArray<std::byte> states_{device_}, batches_{device_};
  DeviceArray<scalar::Rereading> rereadings_{device_};
  DeviceArray<Tick> ticks_{device_};
  DeviceArray<scalar::GuidedAttempt> attempts_{device_};
  DeviceArray<TrialSummary> summaries_{device_};
  std::deque<DeviceArray<float>> traces_;
};

}  // namespace

std::int64_t most_trials(const Family& family, const Device& device) {
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(device.batch_bytes() / update_bytes(family)));
}

bool solve_job(Job& job, Device& device) { return job.trials.count == 0 || DeviceJob(job, device).solve(); }

}  // namespace icasweep::cuda
