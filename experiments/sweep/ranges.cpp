#include "experiments/sweep/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/random/sobol.hpp>
#include <charconv>
#include <cmath>

#include "icasweep/portable_math.hpp"

namespace icasweep {
namespace {

using Precise = boost::multiprecision::cpp_bin_float_50;

Precise as_typed(double number) { return Precise(fmt::to_string(number)); }

}  // namespace

std::vector<double> linspace(double first, double last, std::int64_t count) {
  const Precise start = as_typed(first);
  const Precise step = (as_typed(last) - start) / std::max<std::int64_t>(count - 1, 1);
  const Precise rounding_error = abs(step) * 1e-35;
  std::vector<double> numbers{first};
  for (std::int64_t i = 1; i < count; ++i) {
    const Precise number = start + step * i;
    numbers.push_back(abs(number) < rounding_error ? 0 : number.convert_to<double>());
  }
  if (count > 1) numbers.back() = last;
  return numbers;
}

std::vector<double> geomspace(double first, double last, std::int64_t count) {
  Precise number = as_typed(first);
  const Precise ratio = exp(log(as_typed(last) / number) / std::max<std::int64_t>(count - 1, 1));
  std::vector<double> numbers{first};
  for (std::int64_t i = 1; i < count; ++i) numbers.push_back((number *= ratio).convert_to<double>());
  return numbers;
}

std::vector<double> sobol_coordinates(std::size_t dimension, std::int64_t count) {
  boost::random::sobol_engine<std::uint32_t, 32> engine(dimension + 1);  // it starts after the origin
  std::vector<double> coordinates(count);
  for (std::int64_t point = 1; point < count; ++point) {
    for (std::size_t earlier = 0; earlier < dimension; ++earlier) engine();
    coordinates[point] = std::ldexp(engine(), -32);
  }
  return coordinates;
}

double interpolate(double first, double last, double share, bool logarithmic) {
  const auto between = [share](double a, double b) { return (1 - share) * a + share * b; };
  double number =
      logarithmic ? portable::exp(between(portable::log(first), portable::log(last))) : between(first, last);
  const std::string rounded = fmt::format("{:.12g}", number);
  std::from_chars(rounded.data(), rounded.data() + rounded.size(), number);
  return std::clamp(number, std::min(first, last), std::max(first, last));
}

}  // namespace icasweep
