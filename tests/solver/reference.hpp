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
