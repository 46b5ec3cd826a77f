#include "icasweep/score_formula.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "icasweep/error.hpp"
#include "solver/kernels/scalar.hpp"

namespace icasweep {
namespace {

// Bounds on a value while y runs over an interval. NaN if it may have no value.
struct Range {
  double low, high;

  bool holds_zero() const { return !(low > 0 || high < 0); }
};
constexpr Range undefined{std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::quiet_NaN()};

// On a box that holds no pole, each operation has its extremes at the corners or where an operand is 0.
Range range_of(const ScoreInstruction& step, Range a, Range b) {
  if (step.operation == Operation::constant) return {step.constant, step.constant};
  if (step.operation == Operation::divide && b.holds_zero()) return undefined;
  if (std::isnan(a.low) || std::isnan(b.low)) return undefined;
  Range range{never, -never};
  for (const double left : {a.low, a.high, a.holds_zero() ? 0 : a.low}) {
    for (const double right : {b.low, b.high, b.holds_zero() ? 0 : b.low}) {
      const double value = ScoreFormula::apply(step.operation, left, step.left == step.right ? left : right);
      if (std::isnan(value)) return undefined;
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
  }
  return range;
}

// A pole can lie between any two points that are tried, so intervals are halved until their bounds are finite.
void require_finite(const std::vector<ScoreInstruction>& instructions) {
  std::vector<Range> doubtful{{-ScoreFormula::checked_reach, 0}, {0, ScoreFormula::checked_reach}};
  for (int tried = 0; !doubtful.empty(); ++tried) {
    const Range y = doubtful.back();
    doubtful.pop_back();
    std::vector<Range> values{y};
    for (const ScoreInstruction& step : instructions)
      values.push_back(range_of(step, values[step.left], values[step.right]));
    if (std::isfinite(values.back().low) && std::isfinite(values.back().high)) continue;
    const double middle = (y.low + y.high) / 2;
    if (y.high - y.low < 1e-12 || tried > 200'000) {
      throw InputError(fmt::format(
          "it is not finite at y = {0:.6g}, or just beside it; use a formula that is finite from y = -{1} to {1}",
          std::abs(middle) < 1e-9 ? 0 : middle, ScoreFormula::checked_reach));
    }
    const Range below{y.low, middle}, above{middle, y.high};
    doubtful.insert(doubtful.end(), {middle < 0 ? below : above, middle < 0 ? above : below});  // nearest 0 first
  }
}

}  // namespace

ScoreFormula::ScoreFormula(std::string text, std::vector<ScoreInstruction> instructions)
    : text_(std::move(text)), instructions_(std::move(instructions)) {
  for (std::size_t step = 0; step < instructions_.size(); ++step) {
    check_bound(step < most_instructions && instructions_[step].left <= step && instructions_[step].right <= step);
  }
  check_bound(!instructions_.empty());
  require_finite(instructions_);
  const ScoreFormula& f = *this;
  double scale = 0;  // of its values where outputs mostly are
  for (int point = -300; point <= 300; ++point) scale = std::max(scale, std::abs(f(point / 100.0)));
  if (scale == 0) throw InputError("it is 0 everywhere; use a formula in y, such as tanh(y)");

  double last_y = 0, last_weight = never;
  for (double y = 1e-6; y < 1e6; y *= 1.002) {
    const double value = f(y), size = scale + std::abs(value);
    for (const float rounded : {static_cast<float>(y), static_cast<float>(-y)}) {
      float rough = 0;
      scalar::single::evaluate_formula(instructions_, &rough, &rounded, 1);
      const double exact = f(rounded);
      if (std::abs(exact) < 1e20 && !(std::abs(rough - exact) < 1e-5 * (scale + std::abs(exact))))
        suits_float32_ = false;
    }
    if (y > checked_reach) continue;
    const bool odd = std::abs(value + f(-y)) < 1e-9 * size;
    const bool jumps = std::abs(value - f(last_y)) > 0.02 * size * std::max(1.0, y);
    odd_and_continuous_ = odd_and_continuous_ && odd && !jumps;
    falling_weights_ = falling_weights_ && odd && value >= 0 && value / y <= last_weight * (1 + 1e-6);
    last_y = y;
    last_weight = value / y;
  }
}

double ScoreFormula::apply(Operation operation, double left, double right) {
  double value = 0;
  scalar::apply_to_all(operation, &value, &left, &right, 1);
  return value;
}

double ScoreFormula::operator()(double y) const {
  double value = 0;
  scalar::evaluate_formula(instructions_, &value, &y, 1);
  return value;
}

}  // namespace icasweep
