#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <functional>

namespace icasweep::separation {

// Samples cut into runs that depend on the data's size alone. Sums that are taken for each run, and then added in
// order, have the same bits on any number of threads.
class Chunks {
 public:
  // A chunk is long enough to be worth a thread's start, and for its sums to be small beside its samples.
  Chunks(std::int64_t samples, int dimension)
      : samples_(samples),
        length_(std::max<std::int64_t>({(1 << 17) / (dimension + 8), 32 * dimension, samples / 64}) / 32 * 32) {}
  static Chunks of_length(std::int64_t samples, std::int64_t length) {
    Chunks chunks(samples, 1);
    chunks.length_ = length;
    return chunks;
  }

  int count() const { return static_cast<int>((samples_ + length_ - 1) / length_); }
  std::int64_t first(int chunk) const { return chunk * length_; }
  int size(int chunk) const { return static_cast<int>(std::min(length_, samples_ - first(chunk))); }

  // Calls work(chunk) once for each, in no set order, and passes on what it throws.
  void for_each(int threads, const std::function<void(int)>& work) const;

 private:
  std::int64_t samples_;
  std::int64_t length_;
};

// Reduces each row of some samples. `reduce` is given arrays, and gives a number for each of their rows; `join` does
// the same for those numbers. Vectors of a few channels are too short for Eigen, so it sees several samples as one.
Eigen::ArrayXd by_rows(const Eigen::MatrixXd& samples, std::int64_t first, std::int64_t count, const auto& reduce,
                       const auto& join) {
  constexpr int group = 8;
  const Eigen::Index rows = samples.rows(), whole = count / group, rest = count % group;
  const auto view = [&](std::int64_t from, Eigen::Index height, Eigen::Index width) {
    return Eigen::ArrayXXd::Map(samples.data() + from * rows, height, width);
  };
  Eigen::ArrayXXd parts(rows, (whole > 0 ? group : 0) + (rest > 0 ? 1 : 0));
  if (whole > 0) Eigen::ArrayXd::Map(parts.data(), rows * group) = reduce(view(first, rows * group, whole));
  if (rest > 0) parts.rightCols<1>() = reduce(view(first + count - rest, rows, rest));
  return join(parts);
}

inline constexpr auto row_sums = [](const auto& values) -> Eigen::ArrayXd { return values.rowwise().sum(); };

}  // namespace icasweep::separation
