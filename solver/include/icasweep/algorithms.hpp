#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace icasweep {

// A number that an algorithm has, and that sweeps set by this name.
struct AlgorithmConstant {
  std::string_view name;
  std::string_view doc;
  double default_value;
  double low = -1e300, high = 1e300;
};

// A batch method makes no updates. It is fitted again to all the samples so far, whenever those have grown enough.
enum class BatchMethod : std::uint8_t { none, fastica, picard };

// What an algorithm declares of itself. `Algorithm` in solver/kernels/prelude.hpp says what each means.
struct AlgorithmFacts {
  std::string_view name;
  std::span<const AlgorithmConstant> constants;
  int state_matrices = 0;
  int matrices_per_output = 0;
  int state_numbers = 0;
  int normal_matrices = 0;
  int uniform_matrices = 0;
  int temporary_matrices = 0;
  int temporary_batches = 0;
  bool equivariant = false;
  bool has_short_cuts = false;
  bool is_unrolled = true;
  bool like_infomax = false;
  bool has_step_size = true;
  bool has_rule = true;
  bool whitens = false;
  bool weights_by_score = false;
  BatchMethod batch_method = BatchMethod::none;

  bool is_online() const { return batch_method == BatchMethod::none; }
};

// Those that are built in. The first is infomax.
const std::vector<AlgorithmFacts>& algorithms();
// Its place in that list. Throws InputError if it has none.
int algorithm_number(std::string_view name);

}  // namespace icasweep
