#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// The straight pieces of a law's table.
namespace icasweep {

// The value is intercept + slope × t, where the tail probability t takes `count` evenly spaced values around `middle`.
struct Piece {
  static constexpr double spacing = 0x1p-31;

  double middle = 0;
  double count = 0;
  double intercept = 0;
  double slope = 0;

  // Those from number `first` up to `end`, as one, in a table with 2^bits to an octave.
  static Piece spanning(int first, int end, int bits) {
    const auto values_below = [&](int index) {
      const double edge = std::ldexp(1 + std::ldexp(index % (1 << bits), -bits), (index >> bits) - 32);
      return std::ceil(edge / spacing - 0.5);
    };
    const double count = values_below(end) - values_below(first);
    return {(values_below(first) + count / 2) * spacing, count};
  }

  double at(double t) const { return intercept + slope * t; }
  // The variance of t.
  double spread() const { return spacing * spacing * (count * count - 1) / 12; }

  // A line through two Gauss points gets the piece's share of any smooth moment right to fourth order.
  template <class Function>
  void fit(const Function& value_at) {
    const double offset = std::sqrt(spread());
    const double before = value_at(middle - offset), after = value_at(middle + offset);
    // Rounding makes a flat piece's slope the same on every host.
    if (std::abs(before - after) > 1e-7 * std::abs(before)) slope = (after - before) / (2 * offset);
    intercept = (before + after) / 2 - slope * middle;
  }
};

// Keeping 20 bits of each also hides the last-place differences between one host's C library and another's. The slope's
// half of the word is also the end of the intercept's mantissa, which the rounding allows for.
inline std::uint64_t piece_word(double intercept, double slope) {
  const auto top_half = [](std::uint64_t bits) { return (bits + (1U << 31)) >> 32; };
  const std::uint64_t low = top_half(std::bit_cast<std::uint64_t>(slope));
  const auto whole = std::bit_cast<std::uint64_t>(intercept + 0.0);
  return (whole < low ? 0 : top_half(whole - low) << 32) | low;
}

}  // namespace icasweep
