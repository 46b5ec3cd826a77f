#include "experiments/sweep/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/portable_math.hpp"

namespace icasweep {
namespace {

// Exact at the powers of the base, so that floor(log10(n)) steps where it should.
double logarithm(double x, double base) {
  const double quotient = portable::log(x) / portable::log(base);
  const double nearest = std::round(quotient);
  return portable::pow(base, nearest) == x ? nearest : quotient;
}

// muparser's own operators and functions call the C library, whose last bits differ between hosts, and its
// optimiser reorders sums. So every one is replaced.
void define_operators(mu::Parser& parser) {
  const auto define = [&](const char* name, int precedence, mu::fun_type2 operation) {
    parser.DefineOprt(name, operation, precedence, precedence == mu::prPOW ? mu::oaRIGHT : mu::oaLEFT);
  };
  define("||", mu::prLOR, [](double a, double b) -> double { return a != 0 || b != 0; });
  define("&&", mu::prLAND, [](double a, double b) -> double { return a != 0 && b != 0; });
  define("==", mu::prCMP, [](double a, double b) -> double { return a == b; });
  define("!=", mu::prCMP, [](double a, double b) -> double { return a != b; });
  define("<", mu::prCMP, [](double a, double b) -> double { return a < b; });
  define(">", mu::prCMP, [](double a, double b) -> double { return a > b; });
  define("<=", mu::prCMP, [](double a, double b) -> double { return a <= b; });
  define(">=", mu::prCMP, [](double a, double b) -> double { return a >= b; });
  define("+", mu::prADD_SUB, [](double a, double b) { return a + b; });
  define("-", mu::prADD_SUB, [](double a, double b) { return a - b; });
  define("*", mu::prMUL_DIV, [](double a, double b) { return a * b; });
  define("/", mu::prMUL_DIV, [](double a, double b) { return a / b; });
  define("^", mu::prPOW, portable::pow);
}

void define_usual_vocabulary(mu::Parser& parser) {
  define_operators(parser);
  const auto unary = [&](const char* name, mu::fun_type1 function) { parser.DefineFun(name, function); };
  unary("abs", [](double x) { return std::abs(x); });
  unary("ceil", [](double x) { return std::ceil(x); });
  unary("floor", [](double x) { return std::floor(x); });
  unary("round", [](double x) { return std::round(x); });
  unary("sqrt", [](double x) { return std::sqrt(x); });
  unary("exp", portable::exp);
  unary("ln", portable::log);
  unary("log", portable::log);
  unary("log2", [](double x) { return logarithm(x, 2); });
  unary("log10", [](double x) { return logarithm(x, 10); });
  unary("sin", [](double x) { return portable::sin_pi(x / std::numbers::pi); });
  unary("cos", [](double x) { return portable::cos_pi(x / std::numbers::pi); });
  unary("tan",
        [](double x) { return portable::sin_pi(x / std::numbers::pi) / portable::cos_pi(x / std::numbers::pi); });
  unary("sign", [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); });
  const auto binary = [&](const char* name, mu::fun_type2 function) { parser.DefineFun(name, function); };
  binary("min", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); });
  binary("max", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
  binary("mod", [](double a, double b) { return a - b * std::floor(a / b); });
  binary("pow", portable::pow);
  parser.DefineConst("true", 1);
  parser.DefineConst("false", 0);
}

void check_formula_names(const mu::Parser& parser, const std::vector<FormulaToken>& tokens,
                         const std::vector<std::string>& variables) {
  std::vector<std::string> functions;
  for (const auto& function : parser.GetFunDef()) functions.push_back(function.first);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    if (tokens[i].type == FormulaToken::Type::quoted) throw InputError("a quotation cannot stand there");
    if (text == "=") throw InputError("write == to compare");
    if (tokens[i].type != FormulaToken::Type::name) continue;
    if (parser.GetVar().contains(text) || parser.GetConst().contains(text) || parser.GetFunDef().contains(text)) {
      continue;
    }
    const bool called = i + 1 < tokens.size() && tokens[i + 1].text == "(";
    throw InputError(fmt::format("{} is an unknown {}; {}", abridged(text), called ? "function" : "variable",
                                 suggest_word(text, called ? functions : variables)));
  }
}

// Operands that touch stay apart, so that "1 2" is refused and not read as 12.
std::string joined_tokens(const std::vector<FormulaToken>& tokens) {
  std::string text;
  bool after_operand = false;
  for (const FormulaToken& token : tokens) {
    const bool operand = token.type != FormulaToken::Type::symbol;
    text += (operand && after_operand ? " " : "") + token.text;
    after_operand = operand;
  }
  return text;
}

std::size_t symbol_length(std::string_view text) {
  for (const char* pair : {"==", "!=", "<=", ">=", "&&", "||", "**"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

}  // namespace

struct Formula::Engine {
  std::string text;
  std::vector<std::string> names;
  std::vector<double> values;
  Vocabulary vocabulary = nullptr;
  mu::Parser parser;
};

Formula::Formula(std::string text, std::vector<std::string> variables, Vocabulary vocabulary)
    : engine_(std::make_unique<Engine>()) {
  engine_->vocabulary = vocabulary != nullptr ? vocabulary : define_usual_vocabulary;
  engine_->text = std::move(text);
  engine_->names = std::move(variables);
  engine_->values.assign(engine_->names.size(), 1);
  mu::Parser& parser = engine_->parser;
  const std::vector<FormulaToken> tokens = formula_tokens(engine_->text);
  const std::string canonical = joined_tokens(tokens);
  if (std::ranges::any_of(canonical, [](unsigned char letter) { return letter < ' ' || letter > '~'; })) {
    throw InputError("write it with plain ASCII signs, as in 2*k^2-1");
  }
  try {
    parser.EnableOptimizer(false);
    parser.EnableBuiltInOprt(false);
    parser.DefineOprtChars("+-*/^<>=!&|");
    parser.ClearFun();
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    engine_->vocabulary(parser);
    for (std::size_t i = 0; i < engine_->names.size(); ++i) parser.DefineVar(engine_->names[i], &engine_->values[i]);
    check_formula_names(parser, tokens, engine_->names);
    parser.SetExpr(canonical);
    parser.Eval();
  } catch (const mu::ParserError& error) {
    throw InputError(
        fmt::format("correct the formula, and write each product with * and each function with parentheses ({})",
                    abridged(error.GetMsg())));
  }
  if (parser.GetNumResults() != 1) throw InputError("write one formula, with points in its decimals and not commas");
}

Formula::Formula(const Formula& other)
    : Formula(other.engine_->text, other.engine_->names, other.engine_->vocabulary) {}
Formula::~Formula() = default;

std::span<double> Formula::variables() { return engine_->values; }
double Formula::evaluate() { return engine_->parser.Eval(); }

std::vector<FormulaToken> formula_tokens(std::string_view text) {
  using Type = FormulaToken::Type;
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::vector<FormulaToken> tokens;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    const unsigned char first = text.front();
    double number = 0;
    const auto numeral = std::from_chars(text.data(), text.data() + text.size(), number);
    if (std::isspace(first) != 0) {
      length = 1;
    } else if ((std::isdigit(first) != 0 || first == '.') && numeral.ec == std::errc()) {
      length = numeral.ptr - text.data();
      tokens.push_back({Type::number, fmt::to_string(number)});
    } else if (in_name(first)) {
      length = std::ranges::find_if_not(text, in_name) - text.begin();
      tokens.push_back({Type::name, std::string(text.substr(0, length))});
    } else if ((first == '\'' || first == '"') && text.find(text.front(), 1) != std::string_view::npos) {
      length = text.find(text.front(), 1) + 1;
      tokens.push_back({Type::quoted, std::string(text.substr(1, length - 2))});
    } else {
      length = symbol_length(text);
      tokens.push_back({Type::symbol, std::string(text.starts_with("**") ? "^" : text.substr(0, length))});
    }
  }
  return tokens;
}

std::string canonical_formula(std::string_view text) { return joined_tokens(formula_tokens(text)); }

}  // namespace icasweep
