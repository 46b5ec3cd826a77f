#include "solver/rooms/separate_room.hpp"

#include <Eigen/Eigenvalues>
#include <bit>
#include <numeric>

#include "solver/rooms/outputs.hpp"
#include "solver/rooms/transform.hpp"
#include "solver/separation/artefacts.hpp"
#include "solver/separation/chunks.hpp"

namespace icasweep::rooms {
namespace {

using separation::Chunks;
using SmallMatrix =
    Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, 0, limits::microphones, limits::microphones>;

// The filters learn little from more, so a long recording takes no more memory or time to fit.
constexpr std::size_t most_frames = 400;
// Well-separated speakers have a dependence below 0.25, and two outputs of one speaker have about 0.5.
constexpr double dependent = 0.3;

// About a quarter of a second, which holds most of a room's echo. A short recording must still have some frames.
int frame_for(double sample_rate, Eigen::Index samples, Eigen::Index channels) {
  const double wanted = std::min(0.29 * sample_rate, static_cast<double>(samples) / static_cast<double>(4 * channels));
  const unsigned power = std::bit_floor(static_cast<unsigned>(std::clamp(wanted, 16.0, 65'536.0)));
  return static_cast<int>(1.5 * power <= wanted ? power + power / 2 : power);
}

// Where the frames to fit begin: evenly among those that are not nearly silent.
std::vector<Eigen::Index> frames_to_fit(const Eigen::MatrixXd& samples, int frame) {
  const Eigen::Index hop = frame / hops_in_frame;
  const Chunks hops = Chunks::of_length(samples.cols(), hop);
  Eigen::ArrayXd energies(hops.count());
  for (int i = 0; i < hops.count(); ++i) energies[i] = samples.middleCols(hops.first(i), hops.size(i)).squaredNorm();
  const double quiet = 1e-4 * energies.mean();
  std::vector<Eigen::Index> all, chosen;
  for (int i = 0; i < hops.count(); ++i) {
    if (energies[i] > quiet) all.push_back((i - 1) * hop);
  }
  // Frames that overlap so much say nearly the same, so only a short recording needs them all.
  const std::size_t count = std::min({all.size(), std::max<std::size_t>(100, 2 * all.size() / 3), most_frames});
  for (std::size_t i = 0; i < count; ++i) chosen.push_back(all[i * all.size() / count]);
  return chosen;
}

// The symmetric whitener starts every frequency's outputs in much the same order. Where some directions hold nothing,
// they get outputs of their own instead, which `kept` is to make exactly 0.
SmallMatrix whitener_of(const SmallMatrix& covariance, SmallMatrix& kept) {
  const Eigen::SelfAdjointEigenSolver<SmallMatrix> axes(covariance);
  const auto holds = axes.eigenvalues().array() > 1e-9 * axes.eigenvalues().maxCoeff() + 1e-20;
  const auto scales = holds.select(axes.eigenvalues().array().rsqrt(), 1).matrix().eval();
  SmallMatrix whitener = scales.asDiagonal() * axes.eigenvectors().adjoint();
  if (holds.all()) whitener = axes.eigenvectors() * whitener;
  kept = holds.cast<double>().matrix().asDiagonal() * whitener;
  return whitener;
}

class RoomFit {
 public:
  RoomFit(const Eigen::MatrixXd& samples, const std::vector<Eigen::Index>& starts, int frame, int reference,
          const SeparationOptions& options)
      : options_(options),
        outputs_(frame / 2 + 1, static_cast<int>(starts.size()), static_cast<int>(samples.rows())),
        groups_(Chunks::of_length(outputs_.groups, 1)),
        whiteners_(outputs_.bins),
        next_powers_(outputs_.powers.size()) {
    transform(samples, starts, frame);
    groups_.for_each(options.threads, [&](int group) {
      for (int bin = group; bin < outputs_.bins; bin += outputs_.groups) whiten(bin, reference);
      steer(outputs_, group, nullptr, &outputs_.powers[group * group_size()]);
    });
  }

  // Each output has one variance in a frame, at all frequencies: AuxIVA (Ono, 2011).
  void steer_together(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const auto powers = Eigen::ArrayXXf::Map(outputs_.powers.front().of, group_width * group_size(), outputs_.groups);
      Eigen::ArrayXf sums = powers.col(0);
      for (int group = 1; group < outputs_.groups; ++group) sums += powers.col(group);
      steer_all(sums.reshaped(group_width, group_size()).colwise().sum() / outputs_.bins + 1e-4F, -1);
    }
  }

  // Each has the variance that it shows at the neighbouring frequencies, which follows a voice's harmonics.
  // ILRMA's low-rank variances were no better, either in its place or before it.
  void steer_locally(int rounds, int reach) {
    for (int round = 0; round < rounds; ++round) steer_all(Eigen::ArrayXf::Constant(group_size(), 1e-3F), reach);
  }

  Outputs& outputs() { return outputs_; }
  int rounds() const { return rounds_; }

  std::vector<Eigen::MatrixXcd> unmixing() const {
    std::vector<Eigen::MatrixXcd> matrices;
    for (int bin = 0; bin < outputs_.bins; ++bin) {
      const SmallMatrix steered = SmallMatrix::NullaryExpr(outputs_.size, outputs_.size, [&](int output, int column) {
        return std::complex<double>(outputs_.at(bin, outputs_.frames + column, output));
      });
      matrices.emplace_back(steered.allFinite() ? steered.lazyProduct(whiteners_[bin]) : SmallMatrix(whiteners_[bin]));
    }
    return matrices;
  }

 private:
  Eigen::Index group_size() const { return outputs_.frames * outputs_.size; }

  void transform(const Eigen::MatrixXd& samples, const std::vector<Eigen::Index>& starts, int frame) {
    const Chunks chunks = Chunks::of_length(outputs_.frames, 64);
    chunks.for_each(options_.threads, [&](int chunk) {
      FrameTransform frames(frame);
      for (auto t = static_cast<int>(chunks.first(chunk)); t < chunks.first(chunk) + chunks.size(chunk); ++t) {
        const Eigen::ArrayXXcd& spectra = frames.spectra_at(samples, starts[t]);
        for (int group = 0; group < outputs_.groups; ++group) {
          Lanes* row = outputs_.values_of(group) + 2 * t * outputs_.size;
          for (int channel = 0; channel < outputs_.size; ++channel, row += 2) {
            for (int lane = 0, bin = group; bin < outputs_.bins; ++lane, bin += outputs_.groups) {
              row[0].of[lane] = static_cast<float>(spectra(bin, channel).real());
              row[1].of[lane] = static_cast<float>(spectra(bin, channel).imag());
            }
          }
        }
      }
    });
  }

  void whiten(int bin, int reference) {
    const int d = outputs_.size;
    Eigen::MatrixXcd x(outputs_.frames, d);
    for (int t = 0; t < outputs_.frames; ++t) {
      for (int channel = 0; channel < d; ++channel) x(t, channel) = outputs_.at(bin, t, channel);
    }
    SmallMatrix kept;
    whiteners_[bin] = whitener_of(x.transpose().lazyProduct(x.conjugate()) / outputs_.frames, kept);
    const Eigen::MatrixXcd y = x.lazyProduct(kept.transpose());
    const SmallMatrix mixing = SmallMatrix(whiteners_[bin]).inverse();
    for (int k = 0; k < d; ++k) {
      for (int t = 0; t < outputs_.frames; ++t) outputs_.set(bin, t, k, std::complex<float>(y(t, k)));
      outputs_.set(bin, outputs_.frames + k, k, 1);
      outputs_.set(bin, outputs_.weights_row(), k, std::complex<float>(mixing(reference, k)));
    }
  }

  void steer_all(const Eigen::ArrayXf& common, int reach) {
    if (options_.progress) options_.progress("separating the room", {});
    groups_.for_each(options_.threads, [&](int group) {
      const int first = std::max(0, group - reach), end = std::min(outputs_.groups, group + reach + 1);
      const auto nearby = std::span(outputs_.powers).subspan(reach < 0 ? 0 : first * group_size());
      const Variances variances{nearby.first(reach < 0 ? 0 : (end - first) * group_size()), common.data()};
      steer(outputs_, group, &variances, &next_powers_[group * group_size()]);
    });
    outputs_.powers.swap(next_powers_);
    ++rounds_;
  }

  const SeparationOptions& options_;
  Outputs outputs_;
  Chunks groups_;
  std::vector<Eigen::MatrixXcd> whiteners_;
  std::vector<Lanes> next_powers_;
  int rounds_ = 0;
};

// An output starts a component of its own unless there are enough, or it is an echo of a stronger one. The weaker it
// is, the less dependence shows that. Gives the strongest output of each component.
std::vector<int> group_outputs(const Eigen::MatrixXd& dependence, std::optional<int> wanted,
                               std::vector<int>& component_of) {
  std::vector<int> outputs(dependence.rows()), leaders;
  std::iota(outputs.begin(), outputs.end(), 0);
  std::ranges::stable_sort(outputs, std::greater(), [&](int output) { return dependence(output, output); });
  component_of.resize(outputs.size());
  for (auto left = std::ssize(outputs); const int output : outputs) {
    const auto nearest = std::ranges::max_element(leaders, {}, [&](int leader) { return dependence(output, leader); });
    const auto power = [&](int of) { return dependence(of, of); };
    const double ratio = leaders.empty() ? 1 : power(output) / power(*nearest);
    const bool is_echo =
        !leaders.empty() && (ratio < 1e-6 || dependence(output, *nearest) > 0.55 * std::pow(ratio, 0.22));
    const auto lacking = wanted ? *wanted - std::ssize(leaders) : 1;
    const bool leads = lacking > 0 && (!is_echo || (wanted && lacking >= left));
    component_of[output] = static_cast<int>((leads ? leaders.end() : nearest) - leaders.begin());
    if (leads) leaders.push_back(output);
    --left;
  }
  return leaders;
}

// For `filtered`: each output is one channel's image of some components.
Eigen::ArrayXXcd filters_of(const RoomUnmixing& room, const std::vector<std::pair<int, std::set<int>>>& images) {
  const Eigen::Index d = std::ssize(room.component_of);
  Eigen::ArrayXXcd filters = Eigen::ArrayXXcd::Zero(std::ssize(room.unmixing), std::ssize(images) * d);
  for (Eigen::Index bin = 0; bin < filters.rows(); ++bin) {
    const SmallMatrix mixing = SmallMatrix(room.unmixing[bin]).inverse();
    for (Eigen::Index first = 0; const auto& [channel, components] : images) {
      for (Eigen::Index k = 0; k < d; ++k) {
        if (components.contains(room.component_of[k]))
          filters.row(bin).segment(first, d) += mixing(channel, k) * room.unmixing[bin].row(k).array();
      }
      first += d;
    }
  }
  return filters;
}

}  // namespace

void separate_room(Eigen::MatrixXd samples, const SeparationOptions& options, SeparatedSignals& result) {
  const Eigen::ArrayXd deviation = result.whitening.deviation;
  std::vector<Omission>& omissions = result.treatment.omissions;
  std::ranges::replace_if(omissions, [](Omission why) { return why != Omission::missing; }, Omission::none);
  const Eigen::ArrayXd scales = (deviation > 0).select(deviation.inverse(), 0);
  for (const int channel : result.treatment.missing_channels) samples.row(channel).setZero();
  result.whitening.mean = separation::sound_mean(samples, omissions);
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    samples.col(i) = (samples.col(i) - result.whitening.mean).array() * scales;
    if (omissions[i] == Omission::missing) samples.col(i).setZero();
  }
  RoomUnmixing room;
  room.frame = frame_for(options.sample_rate.value_or(16'000), samples.cols(), samples.rows());
  room.reference =
      static_cast<int>(std::ranges::find_if(scales, [](double scale) { return scale > 0; }) - scales.begin());

  std::optional<RoomFit> fit(std::in_place, samples, frames_to_fit(samples, room.frame), room.frame, room.reference,
                             options);
  fit->steer_together(10);
  align(fit->outputs(), options.threads);
  fit->steer_locally(8, 2);
  align(fit->outputs(), options.threads);
  fit->steer_locally(4, 1);
  align(fit->outputs(), options.threads);
  room.unmixing = fit->unmixing();
  const Eigen::MatrixXd dependence = dependence_of(fit->outputs());
  result.effort = {.updates = fit->rounds(), .history = {}};
  fit.reset();

  const std::vector<int> leaders = group_outputs(dependence, options.components, room.component_of);
  std::vector<std::pair<int, std::set<int>>> images;
  result.outputs_depend = false;
  for (const int leader : leaders) {
    images.push_back({room.reference, {room.component_of[leader]}});
    for (const int other : leaders) result.outputs_depend |= other != leader && dependence(leader, other) > dependent;
  }
  result.sources = filtered(samples, filters_of(room, images), options.threads);
  const Eigen::ArrayXd powers = result.sources.rowwise().squaredNorm();
  const auto count = static_cast<double>(std::ranges::count(omissions, Omission::none));
  result.fitted_samples = static_cast<std::int64_t>(count);
  result.variance_share = powers / powers.sum();
  result.kurtosis = count * result.sources.array().square().square().rowwise().sum() / powers.square() - 3;
  // Each has its part of the mean, so that they sum to the microphone.
  result.sources = deviation[room.reference] * result.sources.array() +
                   result.whitening.mean[room.reference] / static_cast<double>(leaders.size());
  for (Eigen::MatrixXcd& unmixing : room.unmixing) unmixing *= (scales > 0).select(scales, 1).matrix().asDiagonal();
  result.room = std::move(room);
}

}  // namespace icasweep::rooms

Eigen::MatrixXd icasweep::images_of(const std::set<int>& components, const RoomUnmixing& room,
                                    const Eigen::MatrixXd& centred, int threads) {
  std::vector<std::pair<int, std::set<int>>> images;
  while (std::ssize(images) < centred.rows()) images.emplace_back(images.size(), components);
  return rooms::filtered(centred, rooms::filters_of(room, images), threads);
}
