// The symmetries of the mean flow, which turn one equilibrium into the others of its kind.
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/theory/equilibria.hpp"

namespace icasweep::theory {
namespace {

// The transfers that one change of sign or one exchange makes of this one.
std::vector<Eigen::MatrixXd> neighbours(const Model& model, const Eigen::MatrixXd& transfer) {
  std::vector<Eigen::MatrixXd> result;
  const auto copy = [&]() -> Eigen::MatrixXd& { return result.emplace_back(transfer); };
  for (int i = 0; i < model.dimension(); ++i) {
    copy().row(i) *= -1;
    copy().col(i) *= -1;
    for (int j = 0; j < i; ++j) {
      Eigen::MatrixXd& other_outputs = copy();
      other_outputs.row(i).swap(other_outputs.row(j));
      if (model.laws[i] != model.laws[j]) continue;
      Eigen::MatrixXd& other_sources = copy();
      other_sources.col(i).swap(other_sources.col(j));
    }
  }
  return result;
}

// Orders and signs the outputs so that W is nearest the target, which is where their inner product is largest.
// Gives that product, less half W's squared norm.
double align_outputs(Eigen::MatrixXd& transfer, const Eigen::MatrixXd& unmix, const Eigen::MatrixXd& target) {
  const Eigen::MatrixXd unmixing = transfer.lazyProduct(unmix);
  const Eigen::MatrixXd overlap = target.lazyProduct(unmixing.transpose());
  std::vector<int> order(transfer.rows());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> best_order = order;
  double best = -1;
  do {
    double sum = 0;
    for (int i = 0; i < transfer.rows(); ++i) sum += std::abs(overlap(i, order[i]));
    if (sum > best * (1 + 1e-9)) {
      best = sum;
      best_order = order;
    }
  } while (std::ranges::next_permutation(order).found);
  const Eigen::MatrixXd unaligned = transfer;
  for (int i = 0; i < transfer.rows(); ++i) {
    transfer.row(i) = std::copysign(1.0, overlap(i, best_order[i])) * unaligned.row(best_order[i]);
  }
  return best - unmixing.squaredNorm() / 2;
}

}  // namespace

std::vector<Equilibrium> all_copies(const Model& model, const Equilibrium& kind) {
  std::vector<Equilibrium> copies{kind};
  for (std::size_t next = 0; next < copies.size(); ++next) {
    for (const Eigen::MatrixXd& transfer : neighbours(model, copies[next].transfer)) {
      const auto is_same = [&](const Equilibrium& known) { return known.transfer.isApprox(transfer, 1e-4); };
      if (std::ranges::none_of(copies, is_same)) copies.emplace_back(kind).transfer = transfer;
    }
  }
  return copies;
}

Equilibrium nearest_copy(const Model& model, Equilibrium kind, const Eigen::MatrixXd& mixing,
                         const Eigen::MatrixXd& unmixing) {
  if (model.dimension() > max_search_dimension) return kind;
  const Eigen::MatrixXd unmix = mixing.inverse();
  double nearness = align_outputs(kind.transfer, unmix, unmixing);
  for (bool improved = true; improved;) {
    improved = false;
    for (Eigen::MatrixXd& transfer : neighbours(model, kind.transfer)) {
      const double candidate = align_outputs(transfer, unmix, unmixing);
      if (!(candidate > nearness + 1e-7 * std::abs(nearness))) continue;
      nearness = candidate;
      kind.transfer = transfer;
      improved = true;
    }
  }
  return kind;
}

}  // namespace icasweep::theory
