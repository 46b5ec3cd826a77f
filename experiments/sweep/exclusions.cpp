#include <fmt/format.h>

#include <algorithm>

#include "experiments/sweep/formula.hpp"
#include "experiments/sweep/grid.hpp"
#include "experiments/sweep/parameters.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

// A variable of an exclusion: one number for each point of an axis, or a single one.
struct Operand {
  std::string name;
  std::optional<std::size_t> axis;
  std::vector<double> numbers{};
};

std::optional<std::size_t> axis_index(const Grid& grid, const std::string& name) {
  const auto found = std::ranges::find(grid.axes, name, &Axis::name);
  if (found == grid.axes.end()) return std::nullopt;
  return found - grid.axes.begin();
}

Operand dimension_operand(const Grid& grid) {
  Operand operand{"dimension", grid.variation("mixing").axis};
  for (const Choice& mixing : grid.variation("mixing").choices) operand.numbers.push_back(mixing.most_dimension);
  return operand;
}

Operand numeric_operand(const std::string& name, const Variation& variation) {
  if (variation.hidden && (name == "iterations" || name == "samples")) {
    throw InputError("the sweep's budget is not in " + name + "; samples is iterations * batch_size");
  }
  Operand operand{name, variation.axis};
  for (const Choice& choice : variation.choices) {
    if (!choice.scalar) {
      throw InputError(fmt::format("{0} is not one number at {1}; compare it by its label, as in {0} == '{2}'", name,
                                   choice.path, choice.value.label));
    }
    operand.numbers.push_back(*choice.scalar);
  }
  return operand;
}

// 1 where a parameter or an axis has the value that `text` names or spells, and 0 elsewhere.
Operand match_operand(const std::string& name, const std::string& text, const Grid& grid) {
  const std::optional<std::size_t> own_axis = axis_index(grid, name);
  const std::optional<std::size_t> index = parameter_index(name, grid.table);
  // A zip may bear a parameter's name.
  const Variation* parameter = index && (!own_axis || grid.axes[*own_axis].role) ? &grid.variations[*index] : nullptr;
  Operand operand{name, parameter ? parameter->axis : own_axis};
  if (!parameter && !operand.axis) throw InputError(unknown_parameter(abridged(name), name, grid.table));
  std::vector<std::string> labels;
  const std::string spelt = SweepJson(valid_utf8(canonical_formula(text))).dump();
  const auto add = [&](const Value& value) {
    labels.push_back(value.label);
    operand.numbers.push_back(value.label == text || value.json == spelt ? 1 : 0);
  };
  if (parameter) {
    for (const Choice& choice : parameter->choices) add(choice.value);
  } else {
    std::ranges::for_each(grid.axes[*operand.axis].values, add);
  }
  if (labels.empty() || std::ranges::count(operand.numbers, 1) > 0) return operand;
  // A word that the parameter could take is no fault, so that --set may narrow an axis.
  if (parameter && std::ranges::count(grid.table[*index].kind.words, text) > 0) return operand;
  throw InputError(fmt::format("{} is never '{}'; {}", name, abridged(text), suggest_word(text, labels)));
}

// A formula, and the operands that it mentions.
class Exclusion {
 public:
  Exclusion(const std::string& text, const Grid& grid) : grid_(grid) {
    using Type = FormulaToken::Type;
    const std::vector<FormulaToken> tokens = formula_tokens(text);
    std::string arithmetic;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const std::string& word = tokens[i].text;
      if (tokens[i].type == Type::quoted) {
        throw InputError("a quotation must follow a name and == or !=, as in kick == 'guided'");
      }
      if (tokens[i].type == Type::name && i + 2 < tokens.size() && tokens[i + 2].type == Type::quoted &&
          (tokens[i + 1].text == "==" || tokens[i + 1].text == "!=")) {
        Operand& match = operands_.emplace_back(match_operand(word, tokens[i + 2].text, grid));
        match.name = fmt::format("_match{}", i);
        arithmetic += fmt::format("({}{}1)", match.name, tokens[i + 1].text);
        i += 2;
        continue;
      }
      if (tokens[i].type == Type::name) mention(word);
      arithmetic += word + " ";
    }
    // The other names follow the operands, so that a misspelt name can be matched against them.
    std::vector<std::string> variables;
    for (const Operand& operand : operands_) variables.push_back(operand.name);
    std::vector<std::string> names = parameter_names(grid.table);
    names.emplace_back("dimension");
    std::ranges::copy_if(names, std::back_inserter(variables),
                         [&](const std::string& name) { return !mentions(name); });
    formula_.emplace(arithmetic, variables);
  }

  void mark(std::vector<std::uint8_t>& excluded) {
    std::vector<std::uint8_t> verdicts(excluded.size());
    set_operands(std::nullopt, 0);
    judge(0, verdicts);
    std::ranges::transform(excluded, verdicts, excluded.begin(), std::bit_or());
  }

 private:
  bool mentions(const std::string& name) const { return std::ranges::count(operands_, name, &Operand::name) > 0; }

  void mention(const std::string& name) {
    if (mentions(name)) return;
    if (name == "dimension") operands_.push_back(dimension_operand(grid_));
    if (const auto index = parameter_index(name, grid_.table))
      operands_.push_back(numeric_operand(name, grid_.variations[*index]));
  }

  void set_operands(std::optional<std::size_t> axis, std::size_t point) {
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (operands_[i].axis == axis) formula_->variables()[i] = operands_[i].numbers[point];
    }
  }

  // Judges a block of cells that spans the axes from this one on. Along an axis that the formula does not mention,
  // the verdicts repeat.
  void judge(std::size_t axis, std::span<std::uint8_t> block) {
    if (axis == grid_.axes.size()) {
      const double verdict = formula_->evaluate();
      if (verdict != 0 && verdict != 1) {
        throw InputError(fmt::format("it gives {}; use a comparison, which is true or false", verdict));
      }
      block.front() = verdict == 1 ? 1 : 0;
      return;
    }
    const std::size_t stride = grid_.strides[axis];
    const bool mentioned = std::ranges::count(operands_, axis, [](const Operand& operand) { return operand.axis; }) > 0;
    for (std::size_t point = 0; point * stride < block.size(); ++point) {
      if (point > 0 && !mentioned) {
        std::copy_n(block.begin(), stride, block.begin() + point * stride);
        continue;
      }
      set_operands(axis, point);
      judge(axis + 1, block.subspan(point * stride, stride));
    }
  }

  const Grid& grid_;
  std::vector<Operand> operands_;
  std::optional<Formula> formula_;
};

void apply_exclusion(const Node& node, const Grid& grid, std::vector<std::uint8_t>& excluded) {
  const auto* text = node.json.get_ptr<const std::string*>();
  if (text == nullptr || text->size() > limits::formula_length) {
    node.refuse(fmt::format(R"(use a formula of at most {} characters, such as "step_size * batch_size > 0.5")",
                            limits::formula_length));
  }
  node.refuse_on_error([&] {
    Exclusion exclusion(*text, grid);
    if (!excluded.empty()) exclusion.mark(excluded);
  });
}

}  // namespace

std::vector<std::uint8_t> read_exclusions(const Node& node, const Grid& grid, ParseContext& context) {
  std::vector<std::uint8_t> excluded(context.faults.count() == 0 ? grid.cell_count : 0);
  if (!node.json.is_array()) {
    apply_exclusion(node, grid, excluded);
  } else {
    for (const Node& item :
         node.items(0, limits::exclusions, fmt::format("use at most {} formulas", limits::exclusions)))
      context.faults.attempt([&] { apply_exclusion(item, grid, excluded); });
  }
  if (!excluded.empty() && std::ranges::find(excluded, 0) == excluded.end()) {
    node.refuse("it leaves no cell to run; a formula should be true for the cells to leave out");
  }
  return excluded;
}

SweepJson exclusions_schema() {
  return any_of_schema({formula_schema(), list_schema(formula_schema(), 0, limits::exclusions)});
}

}  // namespace icasweep
