// The yardstick: a sweep's inner loop as one would first write it, a trial at a time on Eigen matrices.
// Prints the CPU nanoseconds of a step (cubic score, uniform sources, kicks, and ICI after every update).

#include <Eigen/Core>
#include <cstdio>
#include <ctime>
#include <random>
#include <string>

namespace {

template <int Size>
class PlainSolver {
 public:
  static constexpr int updates = 500;

  PlainSolver(int d, int batch_size)
      : mixing_(Square::Constant(d, d, 0.2 / d)),
        samples_(d, batch_size),
        outputs_(d, batch_size),
        scores_(d, batch_size) {
    mixing_.diagonal().array() += 0.6;
  }

  // The number of updates after which ICI was above a threshold.
  int trial() {
    const auto d = mixing_.rows();
    const auto random = [this] { return uniform_(generator_); };
    Square transfer = mixing_;
    Square gradient = mixing_;
    int misses = 0;
    for (int n = 1, kick = 1, next_kick = 1; n <= updates; ++n) {
      for (Eigen::Index i = 0; i < samples_.size(); ++i) samples_.data()[i] = random();
      outputs_.noalias() = transfer * samples_;
      scores_ = outputs_.array().cube();
      gradient.noalias() = scores_ * outputs_.transpose();
      gradient.diagonal().array() -= static_cast<double>(samples_.cols());
      transfer -= 0.001 / static_cast<double>(samples_.cols()) * (gradient * transfer);
      if (n == next_kick) {
        gradient = Square::NullaryExpr(d, d, random);
        transfer.noalias() += 0.1 / static_cast<double>(d * kick) * (gradient * mixing_);
        next_kick += kick++;
      }
      gradient = transfer.cwiseAbs2();
      misses += gradient.rowwise().sum().cwiseQuotient(gradient.rowwise().maxCoeff()).sum() > d + 0.01 ? 1 : 0;
    }
    return misses;
  }

 private:
  using Square = Eigen::Matrix<double, Size, Size>;
  Square mixing_;
  Eigen::Matrix<double, Size, Eigen::Dynamic> samples_, outputs_, scores_;
  std::mt19937_64 generator_{1};
  std::uniform_real_distribution<double> uniform_{-1, 1};
};

template <int Size>
void time_steps(int d, int batch_size) {
  PlainSolver<Size> solver(d, batch_size);
  volatile int misses = 0;  // so that no work can be left out
  double steps = 0;
  for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 2; std::clock() < end; steps += solver.updates) {
    misses = misses + solver.trial();
  }
  std::printf("%.5g\n", 1e9 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC / steps);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: eigen_loop D BATCH_SIZE\n", stderr), 2;
  const int d = std::stoi(argv[1]);
  const int batch_size = std::stoi(argv[2]);
  switch (d) {
    case 2:
      time_steps<2>(d, batch_size);
      break;
    case 3:
      time_steps<3>(d, batch_size);
      break;
    case 4:
      time_steps<4>(d, batch_size);
      break;
    case 8:
      time_steps<8>(d, batch_size);
      break;
    default:
      time_steps<Eigen::Dynamic>(d, batch_size);
  }
}
