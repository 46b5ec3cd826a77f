#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "icasweep/quantile_law.hpp"
#include "icasweep/sample_set.hpp"
#include "solver/kernels/prelude.hpp"

namespace icasweep {

// The pieces of a law's table. Made `exactly`, they are the same but take several times as long.
std::vector<std::uint64_t> quantile_table(double kurtosis, bool exactly = false);

// Owns the table from which a source of the given excess kurtosis is drawn. Tables are built once and shared.
class Quantiles {
 public:
  explicit Quantiles(double kurtosis);

  QuantileTable table() const { return {pieces_ ? pieces_->data() : nullptr}; }

 private:
  std::shared_ptr<const std::vector<std::uint64_t>> pieces_;
};

inline bool has_own_quantiles(std::span<const Law> laws) {
  return std::ranges::any_of(laws, [](const Law& law) { return law.quantiles != nullptr; });
}

// What some sources are drawn from. Their tables lie in one array, so that one vector can draw from several.
struct SourceTables {
  explicit SourceTables(std::span<const Law> laws, const SampleSet* samples = nullptr,
                        SampleOrder sample_order = SampleOrder::random);

  bool two_sided;  // all of them, if any needs to be
  // It begins with a table of zeros, which stands for padding or, unless they are two-sided, for the uniform law.
  std::vector<std::uint64_t> pieces;
  std::vector<std::size_t> table_of;  // [source]: its first piece
  const SampleSet* recorded;          // in place of the laws
  SampleOrder order;
};

// The table of the standard normal law; and the same for any number of sources.
QuantileTable gaussian_table();
const SourceTables& gaussian_tables();

}  // namespace icasweep
