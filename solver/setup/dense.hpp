#pragma once

#include <Eigen/Core>

// The linear algebra that sets a trial up. Eigen's own products and decompositions order their sums by cache size,
// instruction set and release; these give the same bits everywhere.
namespace icasweep::dense {

// Frobenius's.
double norm(const Eigen::MatrixXd& matrix);

Eigen::MatrixXd product(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right);

// Not finite if the matrix is singular.
Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix);

// The lower triangular L of matrix = L Lᵀ. Not finite unless the matrix is clearly positive definite.
Eigen::MatrixXd cholesky(const Eigen::MatrixXd& matrix);

// Q of matrix = Q R, where R has a positive diagonal.
Eigen::MatrixXd orthonormalised(Eigen::MatrixXd matrix);

// (M Mᵀ)^(-1/2) M: the orthogonal matrix nearest to M.
Eigen::MatrixXd polar_factor(Eigen::MatrixXd matrix);

// Both are of a skew matrix; the second is exp(angle × unit), where `unit` has the spectral norm 1.
double spectral_norm(const Eigen::MatrixXd& skew);
Eigen::MatrixXd rotation(const Eigen::MatrixXd& unit, double angle);

}  // namespace icasweep::dense
