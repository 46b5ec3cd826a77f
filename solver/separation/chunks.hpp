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

// Folds each row of some samples into one number: `term` is applied to the values, and `join` to two arrays of terms.
// Vectors of a few channels are too short for Eigen, so it sees several samples as one.
Eigen::ArrayXd by_rows(const Eigen::MatrixXd& samples, std::int64_t first, std::int64_t count, const auto& join,
                       const auto& term) {
  const Eigen::Index rows = samples.rows(), group = std::clamp<Eigen::Index>(64 / rows, 1, count);
  const auto view = [&](std::int64_t from, Eigen::Index length) {
    return Eigen::ArrayXd::Map(samples.data() + (first + from) * rows, length * rows);
  };
  Eigen::ArrayXd parts = term(view(0, group));
  for (std::int64_t done = group; done < count; done += group) {
    const Eigen::Index length = std::min(group, count - done);
    parts.head(length * rows) = join(parts.head(length * rows), term(view(done, length)));
  }
  for (Eigen::Index k = 1; k < group; ++k) parts.head(rows) = join(parts.head(rows), parts.segment(k * rows, rows));
  return parts.head(rows);
}

}  // namespace icasweep::separation
