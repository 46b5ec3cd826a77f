#pragma once

#include <vector>

#include "icasweep/tile.hpp"

// The iteration as the papers state it, on W and x, in plain Eigen. It shares only the random draws with the solver.
namespace icasweep::reference {

struct Path {
  TrialSummary summary;
  std::vector<Eigen::MatrixXd> unmixing;  // after 0, 1, ... updates
  std::vector<double> ici;
};

Path solve(const Run& run, TrialId id);

// The mixture A diag(σ) as it moves, and what the sensors make of it.
class Mixture {
 public:
  Mixture(const Run& run, TrialId id, Eigen::MatrixXd start);
  Eigen::MatrixXd next_batch();

  Eigen::MatrixXd mixing;

 private:
  const Run& run_;
  TrialId id_;
  std::int64_t updates_ = 0;
  bool jumped_ = false;
};

// exp(angle K)
Eigen::MatrixXd turn(int dimension, TrialId id, double angle);

// What the extended score knows of each output.
struct ExtendedSigns {
  explicit ExtendedSigns(int d);
  void learn(const Eigen::ArrayXXd& y, double n);

  Eigen::VectorXd signs;
  Eigen::ArrayXd sech2, square, y_tanh;
};

Eigen::ArrayXXd tanh_of(const Eigen::ArrayXXd& y);
// `chi` has the kick's size.
Eigen::MatrixXd kicked(const Eigen::MatrixXd& w, KickKind kind, const Eigen::MatrixXd& chi);

// (I - F) W, for observations in columns. `signs` are those of the extended score.
Eigen::MatrixXd direction(const Eigen::MatrixXd& unmixing, const Eigen::MatrixXd& observations, Score score,
                          bool whiteness, const Eigen::VectorXd& signs = {});

// ‖a - b‖ / ‖b‖
double distance(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);
Eigen::VectorXd singular_values(const Eigen::MatrixXd& matrix);
// (M Mᵀ)^(-1/2)
Eigen::MatrixXd whitener(const Eigen::MatrixXd& mixing);

Eigen::MatrixXd score_of(const Eigen::MatrixXd& y, Score score, const Eigen::VectorXd& signs);

}  // namespace icasweep::reference
