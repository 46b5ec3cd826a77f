#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mu {
class Parser;
}

namespace icasweep {

// Arithmetic that a user wrote. It gives the same bits on every host. Each thread needs its own copy.
class Formula {
 public:
  // Defines the operators and functions, in place of the usual ones.
  using Vocabulary = void (*)(mu::Parser&);

  // Throws an InputError that holds the remedy.
  Formula(std::string text, std::vector<std::string> variables, Vocabulary vocabulary = nullptr);
  Formula(const Formula& other);
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  // Set these, in the constructor's order, before evaluate().
  std::span<double> variables();
  double evaluate();

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

struct FormulaToken {
  enum class Type { number, name, quoted, symbol };
  Type type;
  std::string text;  // a number's is canonical, and a quotation's lacks its quotes
};
std::vector<FormulaToken> formula_tokens(std::string_view text);

// The formula without spaces, and with one spelling for each number.
std::string canonical_formula(std::string_view text);

}  // namespace icasweep
