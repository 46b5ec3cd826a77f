// The interface in which algorithms are written, beyond what the built-in ones use of it.

#include "solver/kernels/scalar.hpp"
#include "solver/setup/dense.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;

// It needs W and x themselves, so it is not equivariant.
struct Hebbian : Algorithm {
  static constexpr int state_matrices = 2;
  static constexpr std::array constants{AlgorithmConstant{"leak", "", 0.3, 0, 1}};

  template <class Step>
  static void step(Step& s) {
    const auto [leak] = s.constants();
    const auto [covariance, last] = s.state();
    const auto x = s.batch();
    const auto y = s.unmixing * x;
    last = s.unmixing;
    covariance += (s.mean_outer(x, x) - covariance) / s.iteration;
    s.unmixing -= s.step_size * leak * (transposed(s.unmixing) - s.identity);
    s.unmixing += s.step_size * (s.mean_outer(s.score(y) - y * y / 2, x) - covariance * last);
  }
};

template <class Layout>
void check_hebbian(Layout layout, int batch_size) {
  const int d = layout.size;
  const Problem problem{RandomMixing{d, 3}};
  MatrixXd mixing = mixing_matrix(problem, {}), inverse = dense::inverse(mixing), transfer = mixing;
  MatrixXd state = MatrixXd::Zero(d, 2 * d), scratch(d, scratch_rows(d));
  scalar::RunState<Layout> run{};
  run.rate = 0.05 / batch_size;
  run.size_limit = 1e8;
  run.constants[0] = 0.3;
  run.transfer = {transfer.data(), layout};
  run.state = {state.data(), layout};
  run.mixing = {mixing.data(), layout};
  run.inverse_mixing = {inverse.data(), layout};

  MatrixXd w = MatrixXd::Identity(d, d), covariance = MatrixXd::Zero(d, d);
  for (std::int64_t n = 1; n <= 10; ++n) {
    MatrixXd sources = source_batch(problem, {}, n, batch_size);
    scalar::update<Hebbian>(run, Rule{Score::tanh, false},
                            scalar::SampleBatch<Layout>{{sources.data(), layout}, batch_size}, {n, 0},
                            scalar::Scratch<Layout>{{scratch.data(), layout}, scratch_rows(d)});
    const MatrixXd x = dense::product(mixing, sources), y = dense::product(w, x);
    const MatrixXd response = reference::tanh_of(y) - y.array().square() / 2;
    covariance += (dense::product(x, x.transpose()) / batch_size - covariance) / n;
    w += 0.05 * MatrixXd(dense::product(response, x.transpose()) / batch_size - dense::product(covariance, w) -
                         0.3 * (w.transpose() - MatrixXd::Identity(d, d)));
  }
  CHECK(reference::distance(transfer, dense::product(w, mixing)) < 1e-12);
}

TEST_CASE("an algorithm that needs W and x does what its equations say") {
  for (const int batch_size : {1, 7, 70}) {
    check_hebbian(scalar::LaneLayout<Fixed<3>>(), batch_size);
    check_hebbian(scalar::LaneLayout<int>{9}, batch_size);
  }
}

TEST_CASE("a kernel that takes more scratch space than there is, is stopped") {
  std::array<double, 8> space{};
  scalar::Scratch<scalar::LaneLayout<int>> scratch{{space.data(), {2}}, 4};
  scratch.square();
  scratch.square();
  CHECK_THROWS_AS(scratch.rows(1), std::logic_error);
}

}  // namespace
}  // namespace icasweep
