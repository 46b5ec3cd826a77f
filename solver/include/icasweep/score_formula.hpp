#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace icasweep {

// What can be done to numbers entry by entry, in an algorithm or in a typed score. A comparison gives 0 or 1.
enum class Operation : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  power,
  least,
  greatest,
  less,
  less_or_equal,
  where,   // the second operand where the first is not 0; else 0
  unless,  // the reverse
  // These ignore their second operand.
  magnitude,
  root,
  exponential,
  logarithm,
  tanh,
  constant,  // only in a ScoreFormula
};

// One step of a formula. Value 0 is y, and value k is the result of step k.
struct ScoreInstruction {
  Operation operation;
  std::uint8_t left = 0, right = 0;
  double constant = 0;
};

// A score f(y) that a user has typed.
class ScoreFormula {
 public:
  static constexpr int most_instructions = 63;
  static constexpr double checked_reach = 100;

  // Throws InputError if it is not finite for some y within the checked reach, or is 0 for all.
  ScoreFormula(std::string text, std::vector<ScoreInstruction> instructions);

  const std::string& text() const { return text_; }
  const std::vector<ScoreInstruction>& instructions() const { return instructions_; }
  double operator()(double y) const;
  static double apply(Operation operation, double left, double right);

  // Whether float32 gives its values to a few roundings.
  bool suits_float32() const { return suits_float32_; }
  // Whether it is odd and has no jumps, as the theory assumes.
  bool is_odd_and_continuous() const { return odd_and_continuous_; }
  // Whether f(y) / y is positive and never rises with |y|, as for super-Gaussian sources.
  bool has_falling_weights() const { return falling_weights_; }

 private:
  std::string text_;
  std::vector<ScoreInstruction> instructions_;
  bool suits_float32_ = true;
  bool odd_and_continuous_ = true;
  bool falling_weights_ = true;
};

}  // namespace icasweep
