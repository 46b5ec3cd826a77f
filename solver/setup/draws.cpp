// A trial's random numbers, one at a time: for setting it up, and for users who want to see them.

#include "icasweep/options.hpp"
#include "icasweep/portable_math.hpp"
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

Eigen::MatrixXd gaussian_matrix(int rows, std::int64_t columns, TrialId id, Purpose purpose, std::int64_t first) {
  Eigen::MatrixXd gaussian(rows, columns);
  for (int row = 0; row < rows; ++row) {
    for_each_draw(row, id, purpose, first, columns, [&](Eigen::Index column, double unit) {
      gaussian(row, column) = scalar::source_value(unit, gaussian_table());
    });
  }
  return gaussian;
}

}  // namespace

Eigen::MatrixXd random_orthogonal(int dimension, TrialId id, Purpose purpose, int number) {
  return dense::orthonormalised(gaussian_matrix(dimension, dimension, id, purpose, number << 16));
}

std::vector<Eigen::MatrixXcd> mixing_matrices(const ConvolutiveMixing& mixing, TrialId id) {
  const auto [d, taps, bins] = mixing;
  const Eigen::MatrixXd gaussian = gaussian_matrix(d, d * taps, id, Purpose::mixing, 0) / std::sqrt(d * taps);
  std::vector<Eigen::MatrixXcd> matrices(bins, Eigen::MatrixXcd::Zero(d, d));
  for (int bin = 0; bin < bins; ++bin) {
    for (int tap = 0; tap < taps; ++tap) {
      const double angle = (bin + 0.5) * tap / bins;
      matrices[bin].real() += portable::cos_pi(angle) * gaussian.middleCols(d * tap, d);
      matrices[bin].imag() -= portable::sin_pi(angle) * gaussian.middleCols(d * tap, d);
    }
  }
  return matrices;
}

// Of two sources, Z - Zᵀ can be 0, though once in billions of trials.
Eigen::MatrixXd turn_generator(int dimension, TrialId id) {
  for (int attempt = 0;; ++attempt) {
    const Eigen::MatrixXd gaussian = gaussian_matrix(dimension, dimension, id, Purpose::turn, attempt << 16);
    const Eigen::MatrixXd skew = gaussian - gaussian.transpose();
    if (!skew.isZero(0)) return skew / dense::spectral_norm(skew);
  }
}

Eigen::MatrixXd source_batch(const Problem& problem, TrialId id, std::int64_t iteration, std::int64_t batch_size) {
  Eigen::MatrixXd batch(problem.dimension(), batch_size);
  const std::int64_t first = (iteration - 1) * batch_size;
  const auto copy = [&](Eigen::Index column, double unit, std::int64_t later = 0) {
    batch.col(column) = Eigen::VectorXf::Map(problem.samples->drawn(unit, later), batch.rows()).cast<double>();
  };
  if (problem.samples && problem.sample_order == SampleOrder::time) {
    for_each_draw(0, id, Purpose::place, 0, 1, [&](Eigen::Index, double unit) {
      for (Eigen::Index column = 0; column < batch_size; ++column) copy(column, unit, first + column);
    });
  } else if (problem.samples) {
    for_each_draw(0, id, Purpose::sources, first, batch_size, copy);
  } else {
    const SourceTables tables(problem.laws());
    for (int source = 0; source < batch.rows(); ++source) {
      const std::uint64_t* pieces = tables.table_of[source] == 0 ? nullptr : &tables.pieces[tables.table_of[source]];
      for_each_draw(source, id, Purpose::sources, first, batch_size, [&](Eigen::Index column, double unit) {
        using namespace scalar;
        batch(source, column) = tables.two_sided
                                    ? value_on_piece<TwoSidedTable>(unit, pieces[piece_number<TwoSidedTable>(unit)])
                                    : source_value(unit, {pieces});
      });
    }
  }
  return batch;
}

NoiseDraws noise_draws(int dimension, TrialId id, std::int64_t iteration, std::int64_t batch_size) {
  const std::int64_t first = (iteration - 1) * batch_size;
  NoiseDraws draws{gaussian_matrix(dimension, batch_size, id, Purpose::noise, first), Eigen::RowVectorXd(batch_size)};
  for_each_draw(0, id, Purpose::outliers, first, batch_size,
                [&](Eigen::Index column, double unit) { draws.uniform[column] = unit - 1; });
  return draws;
}

Eigen::MatrixXd kick_noise(KickNoise noise, int dimension, TrialId id, std::int64_t kick) {
  Eigen::MatrixXd matrix(dimension, dimension);
  // The kernel's rows are Eigen's columns.
  const scalar::Matrix<scalar::LaneLayout<int>> transposed{matrix.data(), {dimension}};
  scalar::draw_noise(transposed, noise, gaussian_table(), {id.seed, Purpose::kicks}, id.trial, kick);
  return matrix;
}

}  // namespace icasweep
