#pragma once

#include <cstdint>
#include <vector>

// Sequences of numbers that have the same bits on every host.
namespace icasweep {

// Both take their ends as the decimals that a user typed, and give the doubles nearest to the exact values.
// So 0.1 to 0.3 passes through the very 0.2 that a user would type, and a finer range repeats a coarser one's values.
std::vector<double> linspace(double first, double last, std::int64_t count);
// The ends must have one sign.
std::vector<double> geomspace(double first, double last, std::int64_t count);

// One coordinate, counted from 0, of the first points of the unscrambled Sobol sequence in [0, 1), origin included.
std::vector<double> sobol_coordinates(std::size_t dimension, std::int64_t count);

// The number at `share` of the way from `first` to `last`, on a linear or logarithmic scale, to 12 digits.
double interpolate(double first, double last, double share, bool logarithmic);

}  // namespace icasweep
