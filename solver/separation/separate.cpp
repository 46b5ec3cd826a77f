#include "icasweep/separate.hpp"

#include <fmt/format.h>

#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"
#include "solver/rooms/leak.hpp"
#include "solver/rooms/separate_room.hpp"
#include "solver/separation/artefacts.hpp"
#include "solver/separation/fit.hpp"

namespace icasweep {
namespace {

using separation::TreatedSamples;

void validate(const SeparationOptions& options) {
  if (options.solver.plug_in || options.solver.score == Score::typed) {
    throw InputError("separating takes the built-in algorithms and scores alone; plug-ins and formulas are for sweeps");
  }
  require_within("the number of components", options.components.value_or(1), 1, limits::dimension);
  require_within("the number of iterations", options.solver.iterations, 1, limits::iterations);
  require_within("the number of threads", options.threads, 1, limits::threads);
  require_within("the number of restarts", options.restarts, 0, 100);
  require_within("the sample rate", options.sample_rate.value_or(1), 1e-300, 1e300);
  if (options.high_pass > 0 && !options.sample_rate) throw InputError("a high-pass filter needs the sample rate");
  require_within("the high-pass cut-off", options.high_pass.value_or(0), 0, options.sample_rate.value_or(1) / 5);
  require_within("the share of the variance", options.variance_share, 1e-9, 1);
  require_within("the tolerance", options.tolerance, 1e-300, 1e300);
}

// A fit, and what it shows of the samples that it was given.
struct Attempt {
  SeparatedSignals fit;
  std::vector<int> doubtful;  // places in the recording
  bool has_slow_part = false;
};

void blank_missing(SeparatedSignals& result) {
  for (Eigen::Index i = 0; i < result.sources.cols(); ++i) {
    if (result.treatment.omissions[i] == Omission::missing) result.sources.col(i).setConstant(NAN);
  }
}

Eigen::Index varying_channels(const Attempt& attempt) { return (attempt.fit.whitening.deviation.array() > 0).count(); }

// Fits the samples as they are. Then it tries each treatment that this fit calls for, and keeps those that help.
class Separator {
 public:
  Separator(const SampleLoader& load, const SeparationOptions& options) : load_(load), options_(options) {}

  SeparatedSignals run() && {
    fit_first();
    leave_out_outliers(best_);
    if (std::optional<Attempt> filtered =
            best_.has_slow_part ? try_with(best_.fit.treatment, usual_cut_off()) : std::nullopt) {
      leave_out_outliers(*filtered);
      if (separation::finds_more(filtered->fit, best_.fit)) best_ = std::move(*filtered);
    }
    SeparatedSignals& result = best_.fit;
    if (options_.components > result.whitening.rank) {
      throw InputError(
          fmt::format("its rank is {}, so it cannot give {} components", result.whitening.rank, *options_.components));
    }
    result.clipped_channels = std::move(clipped_channels_);
    if (options_.model == Model::room || (!options_.model && result.outputs_depend)) return as_room(std::move(result));
    if (result.sources.cols() != shape_.second || result.treatment.high_pass > 0) apply_to_all(result);
    restart(result);
    return std::move(result);
  }

 private:
  void fit_first() {
    Eigen::MatrixXd samples = load_();
    if (samples.rows() < 2) throw InputError("it has one channel, and separating needs at least two");
    require_within("the number of channels", samples.rows(), 2, limits::dimension);
    require_within("the number of samples", samples.cols(), 1, std::numeric_limits<int>::max());
    if (options_.model == Model::room)
      require_within("the number of a room's microphones", samples.rows(), 2, limits::microphones);
    shape_ = {samples.rows(), samples.cols()};
    separation::Inspection found = separation::inspect(samples, options_);
    may_filter_ = !options_.high_pass && !found.is_discrete;
    clipped_channels_ = std::move(found.clipped_channels);
    const double cut_off = options_.high_pass.value_or(0) / options_.sample_rate.value_or(1);
    // A few flat samples matter only as outliers. Where nearly all are flat, that is the signal.
    const auto flat = std::ssize(found.flat);
    const bool judges_flat = flat >= 8 && 20 * flat < 19 * samples.cols();
    const Eigen::VectorXd flat_value = samples.col(judges_flat ? found.commonest.front() : 0);
    // A filter would smear flat stretches, so those are judged without it.
    found.treatment.high_pass = judges_flat ? 0 : cut_off;
    best_ = attempt(std::move(samples), found.treatment);
    if (!judges_flat) return;

    const SeparatedSignals& fit = best_.fit;
    const Eigen::VectorXd sources = fit.unmixing * (flat_value - fit.whitening.mean);
    const double share = static_cast<double>(found.commonest.size()) / static_cast<double>(fit.fitted_samples);
    const bool is_chance = separation::comes_by_chance(fit.sources, sources, share);
    if (is_chance && cut_off == 0) return;
    for (const int i : is_chance ? std::vector<int>() : found.flat) found.treatment.omissions[i] = Omission::flat;
    if (std::optional<Attempt> sound = try_with(found.treatment, cut_off)) best_ = std::move(*sound);
  }

  // Large outliers hide smaller ones, and those may hold a fit to the same wrong direction.
  void leave_out_outliers(Attempt& best) {
    constexpr int most_rounds = 5;
    Treatment treatment = best.doubtful.empty() ? Treatment() : best.fit.treatment;
    std::vector<int> doubtful = best.doubtful;
    for (int round = 0; round < most_rounds && !doubtful.empty(); ++round) {
      for (const int i : doubtful) treatment.omissions[i] = Omission::outlier;
      std::optional<Attempt> without = try_with(treatment, treatment.high_pass);
      // A channel that varies only in these samples is a sparse one.
      if (!without || varying_channels(*without) < varying_channels(best)) return;
      doubtful = without->doubtful;
      if (separation::finds_more(without->fit, best.fit)) best = std::move(*without);
    }
  }

  // 1 Hz, as is usual for EEG. Without a rate, as if that were 250 Hz.
  double usual_cut_off() const {
    const double period = std::max(100.0, options_.sample_rate.value_or(250));
    return 1 / std::min(period, static_cast<double>(shape_.second) / 4);
  }

  Eigen::MatrixXd load_again() const {
    Eigen::MatrixXd samples = load_();
    if (std::pair(samples.rows(), samples.cols()) != shape_) throw InputError("it changed while it was separated");
    return samples;
  }

  SeparatedSignals fit_treated(Eigen::MatrixXd samples, const Treatment& treatment, SeparationOptions options,
                               std::vector<int>& places) const {
    if (treatment.high_pass > 0) {
      Treatment unfiltered = treatment;
      unfiltered.high_pass = 0;
      TreatedSamples sound = separation::treated(samples, unfiltered, {});
      options.highest_rank = whiten(sound.samples, {.components = 1}, options.threads).rank;
    }
    TreatedSamples part = separation::treated(std::move(samples), treatment, options.breaks);
    places = std::move(part.places);
    SeparatedSignals fit = separation::fit_once(std::move(part.samples), options);
    fit.treatment = treatment;
    return fit;
  }

  Attempt attempt(Eigen::MatrixXd samples, const Treatment& treatment) const {
    std::vector<int> places;
    Attempt made{fit_treated(std::move(samples), treatment, options_, places), {}};
    if (!options_.keep_artefacts) made.doubtful = separation::doubtful_samples(made.fit, options_.threads);
    for (int& sample : made.doubtful) sample = places.empty() ? sample : places[sample];
    made.has_slow_part = may_filter_ && treatment.high_pass == 0 &&
                         separation::has_slow_part(made.fit.sources, usual_cut_off(), options_.threads);
    constexpr double least_audio_rate = 4000;
    if (options_.sample_rate >= least_audio_rate && shape_.first <= limits::microphones &&
        options_.model != Model::room)
      made.fit.outputs_depend = rooms::filtered_leak(made.fit.sources, *options_.sample_rate) > rooms::tolerated_leak;
    return made;
  }

  SeparatedSignals as_room(SeparatedSignals instantaneous) const {
    SeparatedSignals result;
    result.whitening = std::move(instantaneous.whitening);
    result.treatment = {std::move(instantaneous.treatment.omissions), instantaneous.treatment.missing_channels};
    result.clipped_channels = instantaneous.clipped_channels;
    instantaneous.sources = {};
    rooms::separate_room(load_again(), options_, result);
    blank_missing(result);
    return result;
  }

  // Nothing if too little is left to fit. No sources are kept from here on, to save memory.
  std::optional<Attempt> try_with(Treatment treatment, double high_pass) {
    treatment.high_pass = high_pass;
    best_.fit.sources = {};
    Eigen::MatrixXd samples = load_again();
    try {
      Attempt made = attempt(std::move(samples), treatment);
      made.fit.sources = {};
      return made;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void apply_to_all(SeparatedSignals& result) const {
    const std::vector<Omission>& omissions = result.treatment.omissions;
    result.sources = {};
    Eigen::MatrixXd samples = load_again();
    for (const int channel : result.treatment.missing_channels) samples.row(channel).setZero();
    const bool filtered = result.treatment.high_pass > 0;
    if (filtered) result.whitening.mean = separation::sound_mean(samples, omissions);
    separation::make_wide_kernels(static_cast<int>(result.unmixing.rows()), options_.threads)
        ->transform(samples, result.unmixing, result.whitening.mean);
    if (filtered) {
      const Eigen::ArrayXd deviations = separation::sound_mean(samples.cwiseAbs2(), omissions).cwiseSqrt();
      samples.array().colwise() /= deviations;
      result.unmixing.array().colwise() /= deviations;
      result.mixing.array().rowwise() *= deviations.transpose();
      result.scale.array() *= deviations;
    }
    result.sources = std::move(samples);
    blank_missing(result);
  }

  void restart(SeparatedSignals& result) const {
    SeparationOptions options = options_;
    options.solver.initial = Start::random;
    std::vector<int> places;
    while (std::ssize(result.restarts) < options.restarts) {
      ++options.seed;
      result.restarts.push_back(fit_treated(load_again(), result.treatment, options, places).unmixing);
    }
  }

  const SampleLoader& load_;
  const SeparationOptions& options_;
  std::pair<Eigen::Index, Eigen::Index> shape_;
  std::vector<int> clipped_channels_;
  bool may_filter_ = false;
  Attempt best_;
};

}  // namespace

SeparatedSignals separate_loaded(const SampleLoader& load, const SeparationOptions& options) {
  validate(options);
  return Separator(load, options).run();
}

Eigen::MatrixXd without_components(const SeparatedSignals& result, Eigen::MatrixXd samples,
                                   const std::set<int>& components, int threads) {
  const std::vector<Omission>& omissions = result.treatment.omissions;
  for (const int component : components) require_within("a component", component, 0, result.sources.rows() - 1);
  Eigen::MatrixXd images;
  if (result.room) {
    images = samples.colwise() - result.whitening.mean;
    images = images.array().isFinite().select(images, 0);
    for (Eigen::Index i = 0; i < images.cols(); ++i) {
      if (omissions[i] == Omission::missing) images.col(i).setZero();
    }
    images = images_of(components, *result.room, images, threads);
  }
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    if (omissions[i] != Omission::none && omissions[i] != Omission::clipped) continue;
    if (result.room) {
      samples.col(i) -= images.col(i);
    } else {
      for (const int k : components) samples.col(i) -= result.sources(k, i) * result.mixing.col(k);
    }
  }
  return samples;
}

SeparatedSignals separate(const Eigen::MatrixXd& samples, const SeparationOptions& options) {
  return separate_loaded([&] { return samples; }, options);
}

}  // namespace icasweep
