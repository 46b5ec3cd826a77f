#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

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

// The tables of some sources in one array, so that one vector can draw from several.
struct SourceTables {
  explicit SourceTables(std::span<const double> kurtoses);

  // It begins with a table of zeros, which stands for the uniform law.
  std::vector<std::uint64_t> pieces;
  std::vector<std::size_t> table_of;  // [source]: its first piece
};

// The table of the standard normal law.
QuantileTable gaussian_table();

}  // namespace icasweep
