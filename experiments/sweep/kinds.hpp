#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "experiments/sweep/limits.hpp"
#include "experiments/sweep/node.hpp"
#include "experiments/sweep/sweep.hpp"

// The kinds of value that parameters take.
namespace icasweep {

// A word is held as its index among the allowed words.
using Datum = std::variant<std::monostate, double, bool, std::size_t, std::vector<double>, Schedule, Eigen::MatrixXd,
                           RandomMixing, ConvolutiveMixing, TurnedStart, std::vector<Law>,
                           std::shared_ptr<const ScoreFormula>, std::shared_ptr<const PlugIn>>;

// One value of one parameter, read and checked.
struct Choice {
  Datum datum;
  Value value;
  std::optional<double> scalar{};  // what it stands for in an exclusion
  // The numbers of sources that it suits.
  int least_dimension = 2;
  int most_dimension = limits::dimension;
  std::array<std::uint64_t, 2> digest{};  // of the parameter's name and value.json
  std::string path{};                     // where the sweep gives it
};

// Values by their canonical text. Each is made once, so that equal ones are the same object.
template <class T>
struct Interned {
  std::size_t limit;
  std::string_view refusal;  // with a place for the limit
  std::map<std::string, T> values{};

  const T& get(const std::string& text, const Node& node, const std::invocable auto& make) {
    if (values.contains(text)) return values.at(text);
    if (values.size() >= limit) node.refuse(fmt::format(fmt::runtime(refusal), limit));
    return values.emplace(text, make()).first->second;
  }
};

// What the readers of one sweep share.
struct ParseContext {
  Faults& faults;
  std::filesystem::path folder;  // where the files that it names are found
  std::int64_t iterations = 1;   // up to which formulas are checked
  const Dataset* dataset = nullptr;
  std::int64_t most_kicks = 0;  // that any of the kick times read so far makes
  std::int64_t matrix_entries = 0;
  std::int64_t terms_to_check = 0;  // one by one; once these are used up, long formulas are only sampled
  Interned<Schedule> schedules{limits::formulas, "a parameter may take at most {} different formulas"};
  Interned<std::shared_ptr<const ScoreFormula>> scores{limits::typed_scores, "a sweep may have {} typed scores"};
  Interned<Law> laws{limits::source_laws, "a sweep may have {} laws"};
  Interned<std::shared_ptr<PlugIn>> plug_ins{limits::plug_ins, "a sweep may have {} plug-ins"};  // by digest
  // Only for a sweep that the user has named. One that comes out of a results file must never run code.
  bool compiles = false;
};

struct Kind {
  std::function<Choice(const Node&, ParseContext&)> read;
  SweepJson schema;
  std::optional<Bounds> numbers{};   // if ranges can give its values
  int list_depth = 0;                // how deep in lists the numbers of one value can lie
  std::vector<std::string> words{};  // that are among its values

  // Whether this list is one matrix, and so a value and not an axis.
  bool is_one_matrix(const SweepJson& list) const {
    return list_depth == 2 && list[0].is_array() && !list[0].empty() && list[0][0].is_number();
  }
};

Choice number_choice(double number);
// The value of a list with an item for each source. It is that of its first item if they are all alike.
Choice list_choice(std::span<const Choice> items);
// The text of a formula in that variable, unchecked.
std::string formula_text(const Node& node, std::string_view variable);
// Whether it is text that was meant as a formula, and not as a word.
bool looks_like_formula(const SweepJson& json);
std::array<std::uint64_t, 2> text_digest(const std::string& text);
// Six hexadecimal digits, for a label.
std::string short_digest(const std::string& text);

Kind number_kind(Bounds bounds);
// The same, or null, which has that label and stands for that number in an exclusion.
Kind or_null(const Kind& kind, const std::string& label, std::optional<double> scalar);
Kind batch_size_kind();
Kind per_source_kind(Bounds bounds);
Kind flag_kind();
Kind word_kind(std::span<const std::string_view> words);

Kind step_decay_kind();
Kind kick_times_kind();
// Is checked as far as the kick times reach, so those must be read first.
Kind kick_decay_kind();

Kind law_kind();
Kind score_kind();
Kind algorithm_kind();

Kind mixing_kind();
Kind initial_kind();

// Reads a value that may have been given a name.
Choice read_choice(const Kind& kind, const Node& node, ParseContext& context);
SweepJson choice_schema(const Kind& kind);

// The rows of a square matrix saved as delimited text, as spreadsheets, NumPy, pandas, R and MATLAB save it.
// Throws an InputError that names the line and the cause.
std::vector<std::vector<double>> parse_matrix_text(std::string_view text);

// The ways to write the values that a parameter takes along an axis. Faulty values are noted and left out.

// Reads a list or a range.
std::vector<Choice> read_axis_values(const Kind& kind, const Node& node, ParseContext& context);
SweepJson axis_values_schema(const Kind& kind, const SweepJson& one_value);
bool is_range(const SweepJson& json);

// Reads a design's interval or list, and picks from it at each of `shares`, which lie in [0, 1).
std::vector<Choice> read_design_values(const Kind& kind, const Node& node, const std::vector<double>& shares,
                                       ParseContext& context);
SweepJson design_values_schema(const Kind& kind, const SweepJson& one_value);

}  // namespace icasweep
