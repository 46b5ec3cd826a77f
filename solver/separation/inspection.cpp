#include <fmt/format.h>

#include <algorithm>

#include "icasweep/error.hpp"
#include "solver/separation/artefacts.hpp"
#include "solver/separation/chunks.hpp"

namespace icasweep::separation {
namespace {

// Rounded values may repeat a few times by chance.
constexpr int shortest_flat_stretch = 16;
constexpr int fewest_clipped = 4;

// A gap in all the channels counts against none of them.
void mark_missing(Eigen::MatrixXd& samples, Treatment& treatment) {
  Eigen::ArrayXi gaps = Eigen::ArrayXi::Zero(samples.rows());
  std::int64_t recorded = 0;
  for (const auto& sample : samples.colwise()) {
    if (!sample.array().isFinite().any()) continue;
    gaps += (!sample.array().isFinite()).cast<int>();
    ++recorded;
  }
  for (int channel = 0; channel < samples.rows(); ++channel) {
    if (gaps[channel] <= recorded / 2) continue;
    treatment.missing_channels.push_back(channel);
    samples.row(channel).setZero();
  }
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    if (!samples.col(i).allFinite()) treatment.omissions[i] = Omission::missing;
  }
  const auto complete = std::ranges::count(treatment.omissions, Omission::none);
  if (complete <= samples.rows() || std::ssize(treatment.missing_channels) == samples.rows()) {
    throw InputError(
        fmt::format("too few of its {} samples have a value in every channel; leave out the channels that "
                    "have the gaps",
                    samples.cols()));
  }
  const Eigen::VectorXd filler =
      samples.col(std::ranges::find(treatment.omissions, Omission::none) - treatment.omissions.begin());
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    if (treatment.omissions[i] == Omission::missing) samples.col(i) = filler;
  }
}

void find_flat(const Eigen::MatrixXd& samples, Inspection& found) {
  const std::vector<Omission>& omissions = found.treatment.omissions;
  const Eigen::Index d = samples.rows();
  const auto are_equal = [&](Eigen::Index one, Eigen::Index other) {
    const double* values = samples.data() + one * d;
    return values[0] == samples(0, other) && std::equal(values, values + d, samples.data() + other * d);
  };
  int longest = 0, longest_first = 0;
  const auto may_begin = [values = samples.data(), d](int i) {
    return values[i * d] == values[i * d + d] || values[i * d] == 0;
  };
  for (int first = 0, end = 1, last = static_cast<int>(samples.cols()) - 1; first <= last; first = end++) {
    while (first < last && !may_begin(first)) first = end++;
    while (end < samples.cols() && are_equal(first, end) && omissions[first] == omissions[end]) ++end;
    const bool is_zero = samples(0, first) == 0 && samples.col(first).isZero(0);
    if ((!is_zero && end - first < shortest_flat_stretch) || omissions[first] != Omission::none) continue;
    for (int i = first; i < end; ++i) found.flat.push_back(i);
    if (end - first > longest) longest = end - first, longest_first = first;
  }
  std::ranges::copy_if(found.flat, std::back_inserter(found.commonest),
                       [&](int i) { return are_equal(i, longest_first); });
}

// Sources that take few values make many samples alike, and stand still or reach their limits by nature.
bool is_discrete(const Eigen::MatrixXd& samples, const Inspection& found) {
  std::vector<std::vector<double>> probed;
  for (int i = 0; i < samples.cols(); i += 1 + static_cast<int>(samples.cols() / 1024)) {
    if (found.treatment.omissions[i] == Omission::none && !std::ranges::binary_search(found.flat, i))
      probed.emplace_back(samples.col(i).begin(), samples.col(i).end());
  }
  std::ranges::sort(probed);
  return 4 * (probed.end() - std::unique(probed.begin(), probed.end())) > std::ssize(probed);
}

// The samples in which one channel holds a value for long, although it seldom repeats one otherwise.
std::vector<int> find_stuck(const Eigen::MatrixXd& samples, const Inspection& found) {
  const auto count = static_cast<int>(samples.cols());
  Eigen::ArrayXi signs = Eigen::ArrayXi::Zero(samples.rows());
  for (int i = shortest_flat_stretch; i < count; i += shortest_flat_stretch)
    signs += (samples.col(i).array() == samples.col(i - shortest_flat_stretch).array()).cast<int>();
  std::vector<int> stuck;
  for (int channel = 0; channel < samples.rows(); ++channel) {
    std::vector<int> held;
    int changes = 0, in_stretches = 0;
    for (int first = 0, end = 1; signs[channel] > 0 && first < count; first = end++, ++changes) {
      while (end < count && samples(channel, end) == samples(channel, first)) ++end;
      for (int i = first; end - first >= 2 * shortest_flat_stretch && i < end; ++i, ++in_stretches) {
        if (!std::ranges::binary_search(found.flat, i)) held.push_back(i);
      }
    }
    if (3 * changes > 2 * (count - in_stretches) && 2 * std::ssize(held) < changes)
      stuck.insert(stuck.end(), held.begin(), held.end());
  }
  return stuck;
}

// A rounded sine also lingers at its peak, and a discrete or periodic signal repeats its peak as it does every value.
bool is_clipped_at(const Eigen::MatrixXd& samples, int channel, double limit, double range, std::ptrdiff_t count) {
  std::vector<double> distances;
  for (const double value : samples.row(channel)) {
    if (value != limit && std::abs(value - limit) < range / 10) distances.push_back(std::abs(value - limit));
  }
  std::ranges::sort(distances);
  const auto nearest = std::ranges::lower_bound(distances, range / 100) - distances.begin();
  const auto distinct = std::unique(distances.begin(), distances.end()) - distances.begin();
  return count > nearest && distinct >= 3 && count * distinct >= fewest_clipped * std::ssize(distances);
}

// The least and the greatest value of each channel in each block.
struct Extremes {
  Chunks blocks;
  Eigen::ArrayXXd lows, highs;
  bool finite = true;
};

Extremes extremes_of(const Eigen::MatrixXd& samples, int threads) {
  const Chunks blocks = Chunks::of_length(samples.cols(), std::max<std::int64_t>(256, 16 * samples.rows()));
  Eigen::ArrayXXd lows(samples.rows(), blocks.count()), highs = lows;
  Eigen::ArrayXd zeros(blocks.count());
  blocks.for_each(threads, [&](int block) {
    const auto least = [](const auto& one, const auto& other) { return one.min(other); };
    const auto greatest = [](const auto& one, const auto& other) { return one.max(other); };
    // x × 0 is NaN unless x is finite, and a sum is much quicker than a search.
    zeros[block] = (samples.middleCols(blocks.first(block), blocks.size(block)).array() * 0).sum();
    lows.col(block) = by_rows(samples, blocks.first(block), blocks.size(block), least, std::identity());
    highs.col(block) = by_rows(samples, blocks.first(block), blocks.size(block), greatest, std::identity());
  });
  return {blocks, std::move(lows), std::move(highs), zeros.sum() == 0};
}

std::vector<int> find_clipped(const Eigen::MatrixXd& samples, const Extremes& extremes, Inspection& found) {
  std::vector<int> clipped;
  for (int channel = 0; channel < samples.rows(); ++channel) {
    const double low = extremes.lows.row(channel).minCoeff(), high = extremes.highs.row(channel).maxCoeff();
    const std::size_t before = clipped.size();
    for (const auto& [limit, of_blocks] : {std::pair(low, &extremes.lows), std::pair(high, &extremes.highs)}) {
      std::vector<int> at_limit;
      for (int block = 0; low < high && block < extremes.blocks.count(); ++block) {
        if ((*of_blocks)(channel, block) != limit) continue;
        for (int i = static_cast<int>(extremes.blocks.first(block)), end = i + extremes.blocks.size(block); i < end;
             ++i) {
          if (samples(channel, i) == limit && found.treatment.omissions[i] == Omission::none &&
              !std::ranges::binary_search(found.flat, i))
            at_limit.push_back(i);
        }
      }
      if (std::ssize(at_limit) >= fewest_clipped &&
          is_clipped_at(samples, channel, limit, high - low, std::ssize(at_limit)))
        clipped.insert(clipped.end(), at_limit.begin(), at_limit.end());
    }
    if (clipped.size() > before) found.clipped_channels.push_back(channel);
  }
  std::ranges::sort(clipped);
  clipped.erase(std::unique(clipped.begin(), clipped.end()), clipped.end());
  return clipped;
}

}  // namespace

Inspection inspect(Eigen::MatrixXd& samples, const SeparationOptions& options) {
  Inspection found;
  std::vector<Omission>& omissions = found.treatment.omissions;
  omissions.resize(samples.cols());
  Extremes extremes = extremes_of(samples, options.threads);
  if (!extremes.finite) {
    mark_missing(samples, found.treatment);
    extremes = extremes_of(samples, options.threads);
  }
  find_flat(samples, found);
  const std::vector<int> clipped = find_clipped(samples, extremes, found);
  const std::vector<int> stuck = find_stuck(samples, found);
  if (clipped.empty() && stuck.empty() && found.flat.empty()) return found;
  if (is_discrete(samples, found)) return {std::move(found.treatment), {}, {}, {}, true};
  if (options.keep_artefacts) return {std::move(found.treatment), std::move(found.clipped_channels), {}, {}};
  for (const auto& [places, why] : {std::pair(&clipped, Omission::clipped), std::pair(&stuck, Omission::flat)}) {
    // The few samples that would otherwise be left are no fair picture of the sources.
    if (2 * std::ssize(*places) > std::ranges::count(omissions, Omission::none) - std::ssize(found.flat)) continue;
    for (const int i : *places) omissions[i] = omissions[i] == Omission::none ? why : omissions[i];
  }
  return found;
}

}  // namespace icasweep::separation
