// A trial's random numbers, one at a time: for setting it up, and for users who want to see them.

#include "icasweep/options.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/setup/dense.hpp"
#include "solver/setup/trial_start.hpp"
#include "solver/sources/quantiles.hpp"

namespace icasweep {
namespace {

// Calls use(column, draw) for `count` draws from (1, 2) of a row's stream, from `first` on.
template <class Use>
void for_each_draw(int row, TrialId id, Purpose purpose, std::int64_t first, Eigen::Index count, Use use) {
  scalar::Block block[1]{};
  for (Eigen::Index column = 0; column < count; ++column) {
    const auto position = static_cast<std::uint64_t>(first + column);
    const auto draw = static_cast<int>(position % scalar::draws_per_block);
    if (column == 0 || draw == 0) {
      block[0] = {position / scalar::draws_per_block, scalar::stream_of(id.trial, row)};
      scalar::threefry({id.seed, purpose}, block);
    }
    use(column, scalar::unit_draw(block[0], draw));
  }
}

void draw_row(Eigen::MatrixXd& matrix, int row, TrialId id, Purpose purpose, std::int64_t first, QuantileTable law) {
  for_each_draw(row, id, purpose, first, matrix.cols(),
                [&](Eigen::Index column, double unit) { matrix(row, column) = scalar::source_value(unit, law); });
}

}  // namespace

Eigen::MatrixXd random_orthogonal(int dimension, TrialId id, Purpose purpose, int number) {
  Eigen::MatrixXd gaussian(dimension, dimension);
  for (int row = 0; row < dimension; ++row) draw_row(gaussian, row, id, purpose, number << 16, gaussian_table());
  return dense::orthonormalised(std::move(gaussian));
}

Eigen::MatrixXd source_batch(const Problem& problem, TrialId id, std::int64_t iteration, std::int64_t batch_size) {
  Eigen::MatrixXd batch(problem.dimension(), batch_size);
  const std::int64_t first = (iteration - 1) * batch_size;
  if (problem.samples) {
    for_each_draw(0, id, Purpose::sources, first, batch_size, [&](Eigen::Index column, double unit) {
      batch.col(column) = Eigen::VectorXf::Map(problem.samples->drawn(unit), batch.rows()).cast<double>();
    });
    return batch;
  }
  for (int source = 0; source < batch.rows(); ++source) {
    const Quantiles law(problem.kurtosis_of(source));
    draw_row(batch, source, id, Purpose::sources, first, law.table());
  }
  return batch;
}

Eigen::MatrixXd kick_noise(KickNoise noise, int dimension, TrialId id, std::int64_t kick) {
  Eigen::MatrixXd matrix(dimension, dimension);
  // The kernel's rows are Eigen's columns.
  const scalar::Matrix<scalar::LaneLayout<int>> transposed{matrix.data(), {dimension}};
  scalar::draw_noise(transposed, noise, gaussian_table(), {id.seed, Purpose::kicks}, id.trial, kick);
  return matrix;
}

}  // namespace icasweep
