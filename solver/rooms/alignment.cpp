// A source is loud at the same times at every frequency. So each frequency's outputs are matched, by when they
// dominate, to those of the others (Sawada, Araki and Makino, 2007).

#include <array>
#include <numeric>
#include <utility>

#include "icasweep/room.hpp"
#include "solver/rooms/outputs.hpp"
#include "solver/separation/chunks.hpp"

namespace icasweep::rooms {
namespace {

using Order = std::array<int, limits::microphones>;

// Frames × outputs: the power that each output has at the reference microphone.
void read_powers(const Outputs& outputs, int bin, Eigen::Ref<Eigen::ArrayXXf> powers) {
  const Lanes* const stored = &outputs.powers[static_cast<std::size_t>(bin % outputs.groups) * powers.size()];
  const int lane = bin / outputs.groups;
  for (int k = 0; k < outputs.size; ++k) {
    for (int t = 0; t < outputs.frames; ++t) powers(t, k) = stored[t * outputs.size + k].of[lane];
    // The stored powers have lost their scale, which their loudest frame gives back.
    Eigen::Index loudest = 0;
    const float most = powers.col(k).maxCoeff(&loudest);
    const float true_power =
        Eigen::numext::abs2(outputs.at(bin, static_cast<int>(loudest), k) * outputs.at(bin, outputs.weights_row(), k));
    powers.col(k) *= most > 0 ? true_power / most : 0;
  }
}

void centre_and_normalise(Eigen::Ref<Eigen::ArrayXXf> columns) {
  for (auto column : columns.colwise()) {
    column -= column.mean();
    column /= column.matrix().norm() + 1e-20F;
  }
}

// Swaps pairs for as long as that makes the outputs more like their guides.
void match(Eigen::Ref<Eigen::MatrixXf> patterns, const Eigen::MatrixXf& guides, Order& order) {
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, 0, limits::microphones, limits::microphones> likeness =
      guides.transpose().lazyProduct(patterns);
  for (bool swapped = true; std::exchange(swapped, false);) {
    for (int i = 0; i < likeness.rows(); ++i) {
      for (int j = 0; j < i; ++j) {
        if (!(likeness(i, j) + likeness(j, i) > likeness(i, i) + likeness(j, j) + 1e-6F)) continue;
        likeness.col(i).swap(likeness.col(j));
        patterns.col(i).swap(patterns.col(j));
        std::swap(order[i], order[j]);
        swapped = true;
      }
    }
  }
}

void reorder(Outputs& outputs, int bin, const Order& order) {
  const auto permute = [&](Lanes* rows, int count, int parts) {
    std::array<float, 2 * limits::microphones> old{};
    for (Lanes* row = rows; row != rows + count * outputs.size * parts; row += outputs.size * parts) {
      for (int i = 0; i < outputs.size * parts; ++i) old[i] = row[i].of[bin / outputs.groups];
      for (int i = 0; i < outputs.size * parts; ++i)
        row[i].of[bin / outputs.groups] = old[order[i / parts] * parts + i % parts];
    }
  };
  const int group = bin % outputs.groups;
  permute(outputs.values_of(group), outputs.rows(), 2);
  permute(&outputs.powers[static_cast<std::size_t>(group) * outputs.frames * outputs.size], outputs.frames, 1);
}

// Calls work(bin) for each, a group at a time, so that the group stays in the cache and belongs to one thread.
void for_each_bin(const Outputs& outputs, int threads, const auto& work) {
  separation::Chunks::of_length(outputs.groups, 1).for_each(threads, [&](int group) {
    for (int bin = group; bin < outputs.bins; bin += outputs.groups) work(bin);
  });
}

}  // namespace

void align(Outputs& outputs, int threads) {
  const int d = outputs.size, bins = outputs.bins;
  Eigen::MatrixXf patterns(outputs.frames, bins * d);
  const auto of = [&](int bin) { return patterns.middleCols(bin * d, d); };
  for_each_bin(outputs, threads, [&](int bin) {
    auto shares = of(bin).array();
    read_powers(outputs, bin, shares);
    shares.colwise() /= (shares.rowwise().sum() + 1e-30F).eval();
    centre_and_normalise(shares);
  });
  Order unchanged;
  std::iota(unchanged.begin(), unchanged.end(), 0);
  std::vector<Order> orders(bins, unchanged);

  // First to the mean of all frequencies, and then more and more to that of the near ones.
  Eigen::MatrixXf overall(outputs.frames, d), near = overall, guides = overall;
  for (const int reach : {0, 0, 0, bins / 16, bins / 64, bins / 256}) {
    overall.setZero();
    for (int bin = 0; bin < bins; ++bin) overall += of(bin);
    guides = overall *= 0.3F / static_cast<float>(bins);
    near.setZero();
    for (int bin = 0; bin < reach; ++bin) near += of(bin);
    for (int bin = 0; bin < bins; ++bin) {
      if (reach > 0) {
        if (bin + reach < bins) near += of(bin + reach);
        if (bin > reach) near -= of(bin - reach - 1);
        near -= of(bin);
        guides = overall + near / static_cast<float>(2 * reach);
      }
      match(of(bin), guides, orders[bin]);
      if (reach > 0) near += of(bin);
    }
  }
  for_each_bin(outputs, threads, [&](int bin) {
    if (orders[bin] != unchanged) reorder(outputs, bin, orders[bin]);
  });
}

Eigen::MatrixXd dependence_of(const Outputs& outputs) {
  Eigen::ArrayXXf sizes(outputs.frames, outputs.size);
  Eigen::ArrayXXd products = Eigen::ArrayXXd::Zero(outputs.size, outputs.size), bounds = products + 1e-300;
  Eigen::VectorXd powers = Eigen::VectorXd::Zero(outputs.size);
  for_each_bin(outputs, 1, [&](int bin) {
    read_powers(outputs, bin, sizes);
    powers += sizes.colwise().sum().cast<double>().matrix();
    sizes = sizes.sqrt();
    sizes.rowwise() -= sizes.colwise().mean().eval();
    const Eigen::MatrixXd covariance = sizes.matrix().transpose().lazyProduct(sizes.matrix()).cast<double>();
    products += covariance.array();
    bounds += (covariance.diagonal() * covariance.diagonal().transpose()).array().sqrt();
  });
  Eigen::MatrixXd dependence = products / bounds;
  dependence.diagonal() = powers;
  return dependence;
}

}  // namespace icasweep::rooms
