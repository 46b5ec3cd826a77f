// A score by its name, or as a formula. A formula is compiled by tracing: muparser evaluates it once, with operators
// that emit instructions, which the solver then runs on its vectors.

#include <fmt/format.h>
#include <muParser.h>

#include <bit>
#include <cmath>

#include "experiments/sweep/formula.hpp"
#include "experiments/sweep/kinds.hpp"

namespace icasweep {
namespace {

// muparser's callbacks are plain functions, which can carry no state.
thread_local std::vector<ScoreInstruction> emitted;

// To the parser, value k is a NaN that carries k. Any other number stands for itself.
constexpr std::uint64_t value_mark = 0x7FFC'0000'0000'0000;
double marked_value(std::size_t number) { return std::bit_cast<double>(value_mark | number); }
bool is_marked(double operand) { return (std::bit_cast<std::uint64_t>(operand) & ~std::uint64_t{0xFF}) == value_mark; }

double emit(ScoreInstruction instruction) {
  if (emitted.size() == ScoreFormula::most_instructions) {
    throw InputError(fmt::format("use at most {} operations and numbers", ScoreFormula::most_instructions));
  }
  emitted.push_back(instruction);
  return marked_value(emitted.size());
}

std::uint8_t value_number(double operand) {
  if (!is_marked(operand)) operand = emit({Operation::constant, 0, 0, operand});
  return static_cast<std::uint8_t>(std::bit_cast<std::uint64_t>(operand));
}

template <Operation Which>
double of_two(double a, double b) {
  if (!is_marked(a) && !is_marked(b)) return ScoreFormula::apply(Which, a, b);
  const std::uint8_t left = value_number(a);
  return emit({Which, left, value_number(b)});
}
template <Operation Which>
double swapped(double a, double b) {
  return of_two<Which>(b, a);
}
template <Operation Which>
double of_one(double a) {
  return of_two<Which>(a, a);
}

// A whole power is made of products, which are exact in sign and take negative numbers.
double raised(double base, double exponent) {
  if (is_marked(exponent) || exponent != std::round(exponent) || std::abs(exponent) > 64)
    return of_two<Operation::power>(base, exponent);
  if (exponent < 0) return of_two<Operation::divide>(1, raised(base, -exponent));
  if (exponent < 2) return exponent == 0 ? 1 : base;
  const double half = raised(base, std::floor(exponent / 2));
  const double square = of_two<Operation::multiply>(half, half);
  return std::fmod(exponent, 2) == 0 ? square : of_two<Operation::multiply>(square, base);
}

double negated(double a) { return of_two<Operation::multiply>(-1, a); }

template <Operation Joined>
double hyperbolic(double a) {
  const double rising = of_one<Operation::exponential>(a);
  return of_two<Operation::multiply>(0.5, of_two<Joined>(rising, of_two<Operation::divide>(1, rising)));
}

void define_score_vocabulary(mu::Parser& parser) {
  using enum Operation;
  parser.ClearInfixOprt();
  parser.DefineInfixOprt("-", negated);
  parser.DefineInfixOprt("+", [](double a) { return a; });
  parser.DefineOprt("<", of_two<less>, mu::prCMP);
  parser.DefineOprt("<=", of_two<less_or_equal>, mu::prCMP);
  parser.DefineOprt(">", swapped<less>, mu::prCMP);
  parser.DefineOprt(">=", swapped<less_or_equal>, mu::prCMP);
  parser.DefineOprt("+", of_two<add>, mu::prADD_SUB);
  parser.DefineOprt("-", of_two<subtract>, mu::prADD_SUB);
  parser.DefineOprt("*", of_two<multiply>, mu::prMUL_DIV);
  parser.DefineOprt("/", of_two<divide>, mu::prMUL_DIV);
  parser.DefineOprt("^", raised, mu::prPOW, mu::oaRIGHT);
  const auto sign = [](double a) {
    const double positive = of_two<less>(0, a);
    return of_two<subtract>(positive, of_two<less>(a, 0));
  };
  const std::map<const char*, mu::fun_type1> functions{
      {"abs", of_one<magnitude>}, {"sqrt", of_one<root>},         {"exp", of_one<exponential>},
      {"log", of_one<logarithm>}, {"ln", of_one<logarithm>},      {"tanh", of_one<tanh>},
      {"cosh", hyperbolic<add>},  {"sinh", hyperbolic<subtract>}, {"sign", sign}};
  for (const auto& [name, function] : functions) parser.DefineFun(name, function);
  parser.DefineFun("min", of_two<least>);
  parser.DefineFun("max", of_two<greatest>);
  parser.DefineFun("pow", raised);
}

std::shared_ptr<const ScoreFormula> compile_score(const std::string& text) {
  if (text.contains('?')) throw InputError("in place of c ? a : b, multiply by comparisons, which are 0 or 1");
  emitted.clear();
  Formula formula(text, {"y"}, define_score_vocabulary);
  formula.variables().front() = marked_value(0);
  emitted.clear();
  const double result = formula.evaluate();
  if (!is_marked(result)) throw InputError("use a formula in y, such as tanh(y)");
  // The last instruction must give the result.
  if (value_number(result) == 0 || value_number(result) != emitted.size()) of_two<Operation::multiply>(1, result);
  return std::make_shared<const ScoreFormula>(canonical_formula(text), emitted);
}

Choice read_score_formula(const Node& node, ParseContext& context) {
  const std::string text = formula_text(node, "y");
  const std::string canonical = canonical_formula(text);
  const auto compile = [&] { return node.refuse_on_error([&] { return compile_score(text); }); };
  return {context.scores.get(canonical, node, compile), {canonical, {}, SweepJson{{"formula", canonical}}.dump()}};
}

}  // namespace

Kind score_kind() {
  const Kind word = word_kind(score_names);
  const SweepJson object = object_schema(
      {{"formula", described(formula_schema(), "f(y), such as y*exp(-y^2/2).")}, {"name", name_schema()}}, {"formula"});
  const auto read = [word, object](const Node& node, ParseContext& context) {
    if (looks_like_formula(node.json))
      node.refuse(fmt::format(R"(write a formula as {{"formula": {}}})", shown(node.json)));
    if (!node.json.is_object()) return word.read(node, context);
    node.check_keys(object, context.faults);
    return read_score_formula(node["formula"], context);
  };
  return {read, any_of_schema({word.schema, object}), {}, 0, word.words};
}

}  // namespace icasweep
