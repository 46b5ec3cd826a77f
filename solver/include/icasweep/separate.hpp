#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "icasweep/options.hpp"
#include "icasweep/room.hpp"
#include "icasweep/whitening.hpp"

// Infomax on recorded samples. docs/separation.md describes the method.
namespace icasweep {

enum class Model : std::uint8_t {
  instantaneous,  // each channel is a weighted sum of the sources
  room,           // each source reaches each channel with its own delays and echoes
};
inline constexpr std::array<std::string_view, 2> model_names{"instantaneous", "room"};

struct SeparationOptions : Reduction {
  // Acts on the whitened samples. `iterations` bounds the updates and the Newton steps together.
  SolverOptions solver{.step_size = 0.01,
                       .batch_size = 64,
                       .score = Score::extended,
                       .whiteness = true,
                       .initial = Start::identity,
                       .max_norm = {},
                       .threshold = {},
                       .kick = KickOptions{.kind = KickKind::guided}};
  // It has converged when no entry of I - F, taken over all the samples, is larger than this.
  double tolerance = 1e-6;
  std::uint64_t seed = 1;
  int threads = 1;

  std::optional<double> sample_rate;  // in Hz
  // By default, a few channels at an audio rate get the room model if the other leaves their sources mixed. That takes
  // `components` and `threads`, and none of the other options.
  std::optional<Model> model;
  // The cut-off of a high-pass filter for the fit, in Hz; 0 for none. By default, one is used where drift does harm.
  std::optional<double> high_pass;
  // The samples, in rising order, that do not follow the one before them in time. The filter starts anew at each.
  std::vector<int> breaks;
  // Fits flat, clipped and outlying samples like any others.
  bool keep_artefacts = false;
  // Further fits of the same samples, each from a random start.
  int restarts = 0;

  // Is told the stage, and the gradient once that has been measured on all the samples.
  std::function<void(std::string_view stage, std::optional<double> gradient)> progress;
};

enum class Ending : std::uint8_t { converged, iteration_limit, stalled };

// One measurement of the gradient.
struct Checkpoint {
  double passes;         // the samples seen so far, in units of the whole recording
  std::int64_t samples;  // on which it was measured
  double gradient;
  double contrast;
};

struct SeparationEffort {
  std::int64_t updates = 0;
  std::int64_t kicks = 0;
  std::int64_t newton_steps = 0;
  std::int64_t restarts = 0;
  double step_size = 0;  // with which the last start began
  std::vector<Checkpoint> history;

  std::int64_t iterations() const { return updates + newton_steps; }
};

// Why a sample takes no part in the fit.
enum class Omission : std::uint8_t { none, missing, flat, clipped, outlier };

// What is done to a recording before it is fitted.
struct Treatment {
  std::vector<Omission> omissions;  // one for each sample
  std::vector<int> missing_channels;
  double high_pass = 0;  // in cycles for each sample
};

// Components come in order of falling share, each with the sign that makes its strongest channel rise with it.
// Both are judged with every channel scaled to variance 1. Means and variances are over the samples that are not left
// out. The statistics of each component are of the samples as they were fitted, after any filter.
struct SeparatedSignals {
  // Components × samples, of variance 1: unmixing × (x - whitening.mean). NaN where a value is missing.
  Eigen::MatrixXd sources;
  Eigen::MatrixXd unmixing;  // components × channels
  Eigen::MatrixXd mixing;    // channels × components
  Whitening whitening;
  Treatment treatment;
  std::vector<int> clipped_channels;
  std::int64_t fitted_samples = 0;
  std::vector<Eigen::MatrixXd> restarts;  // the unmixing that each found

  // For each component.
  Eigen::VectorXd variance_share;
  Eigen::VectorXd kurtosis;       // excess
  Eigen::VectorXd scale;          // the solver's output is y = scale × source
  Eigen::VectorXd sign;           // of the extended score, or 1
  Eigen::VectorXd kappa;          // E f'(y) E y² - E f(y) y
  std::vector<bool> score_suits;  // false if its κ is to blame for a pair that fails Cardoso's stability test
  std::vector<bool> nearly_gaussian;

  // With the room model, the sources have the scale at which its reference microphone hears them, and sum to it. The
  // matrices above are then empty, as are the figures of the score.
  std::optional<RoomUnmixing> room;
  bool outputs_depend = false;  // on one another, so that they are not separated; it is judged for audio alone

  Ending ending = Ending::converged;
  double gradient = 0;  // the largest entry of |I - F|, over all the samples
  SeparationEffort effort;
};

// `samples` is channels × samples, and a value that is not finite is missing. Throws InputError for data that cannot be
// separated, or options that do not suit them. The result does not depend on the number of threads.
SeparatedSignals separate(const Eigen::MatrixXd& samples, const SeparationOptions& options);

// The same in half the memory, since what `load` gives becomes the sources. It is called again, and must give the same
// samples, only if they have artefacts or come from a room, or for restarts.
using SampleLoader = std::function<Eigen::MatrixXd()>;
SeparatedSignals separate_loaded(const SampleLoader& load, const SeparationOptions& options);

// The samples that were separated, less some components, which count from 0. What is taken out of a glitch in one
// channel would spoil the others, so missing, flat and outlying samples stay as they are. Of the result it needs the
// omissions, and `sources` and `mixing`, or else `room` and the mean.
Eigen::MatrixXd without_components(const SeparatedSignals& result, Eigen::MatrixXd samples,
                                   const std::set<int>& components, int threads = 1);

}  // namespace icasweep
