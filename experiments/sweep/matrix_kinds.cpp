#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/LU>

#include "experiments/sweep/kinds.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/portable_math.hpp"

namespace icasweep {
namespace {

constexpr std::size_t longest_matrix_label = 48;
const Bounds dimension_bounds = Bounds::count(2, limits::dimension);
constexpr Bounds angle_bounds{.low = -360, .high = 360};
constexpr Bounds condition_bounds{.low = 1, .high = limits::condition};

SweepJson rows_schema() {
  return list_schema(list_schema(Bounds().schema(), 2, limits::dimension), 2, limits::dimension);
}

SweepJson random_mixing_schema() {
  return object_schema(
      {{"dimension", described(dimension_bounds.schema(), "The number of sources.")},
       {"condition", described(condition_bounds.schema(), "The ratio of the extreme singular values; 10 by default.")}},
      {"dimension"});
}

const Bounds convolved_bounds = Bounds::count(2, limits::convolutive_dimension);
const Bounds tap_bounds = Bounds::count(1, limits::taps), bin_bounds = Bounds::count(1, limits::bins);

SweepJson convolutive_schema() {
  return object_schema({{"dimension", described(convolved_bounds.schema(), "The number of sources.")},
                        {"taps", described(tap_bounds.schema(), "The length of the filters; 8 by default.")},
                        {"bins", described(bin_bounds.schema(), "The number of frequencies; 32 by default.")}},
                       {"dimension"});
}

// An object that gives a matrix by exactly one of its keys, and may name it.
SweepJson matrix_object_schema(bool for_mixing) {
  SweepJson forms{{"matrix", described(rows_schema(), "The rows.")},
                  {"file", described({{"type", "string"}}, "Delimited text, found from the sweep's folder.")}};
  if (for_mixing) {
    forms["rotation"] = described(Bounds().schema(), "Turns two sources anticlockwise by so many degrees.");
    forms["random"] = described(random_mixing_schema(), "A matrix drawn anew for each trial.");
    forms["convolutive"] = described(convolutive_schema(), "Filters drawn anew for each trial, as frequency bins.");
  } else {
    forms["angle"] = described(angle_bounds.schema(), "The separating W, turned by so many degrees.");
  }
  return one_form_schema(std::move(forms), {{"name", name_schema()}});
}

Choice sized_choice(Datum datum, std::string label, std::string json, int dimension) {
  return {std::move(datum), {std::move(label), {}, std::move(json)}, {}, dimension, dimension};
}

void check_invertible(const Node& node, const Eigen::MatrixXd& matrix) {
  const double largest = matrix.cwiseAbs().maxCoeff();
  if (largest > limits::magnitude || (largest > 0 && largest < limits::least_magnitude)) {
    node.refuse(
        fmt::format("scale it so that its largest entry is from {} to {}", limits::least_magnitude, limits::magnitude));
  }
  const Eigen::PartialPivLU<Eigen::MatrixXd> factors(matrix);
  // The estimate of the condition holds only where no pivot is zero.
  if (factors.matrixLU().diagonal().cwiseAbs().minCoeff() > 0 && factors.rcond() * limits::condition >= 1) return;
  node.refuse(fmt::format("it is singular, or nearly so; use independent rows, with a condition number below {:g}",
                          limits::condition));
}

Choice read_rows(const Node& node, ParseContext& context) {
  const std::size_t size = node.json.size();
  if (!node.json.is_array() || size < 2 || size > limits::dimension) {
    node.refuse(fmt::format("use a square matrix of 2 to {} rows, such as [[1, 1], [-1, 1]]", limits::dimension));
  }
  context.matrix_entries += static_cast<std::int64_t>(size * size);
  if (context.matrix_entries > limits::matrix_entries) {
    node.refuse(fmt::format("a sweep's matrices may hold {} entries in all; use fewer, or random mixing",
                            limits::matrix_entries));
  }
  Eigen::MatrixXd matrix(size, size);
  std::vector<std::string> row_texts;
  std::vector<double> numbers(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Node row = node[i];
    if (!row.json.is_array()) {
      node.refuse("use a list of rows, such as [[1, 1], [-1, 1]]; an axis needs a list of those");
    }
    if (row.json.size() != size) row.refuse(fmt::format("the matrix has {0} rows, so give each row {0} numbers", size));
    for (std::size_t j = 0; j < size; ++j) {
      if (!row.json[j].is_number()) row[j].refuse("use a number");
      matrix(i, j) = numbers[j] = row.json[j].get<double>() + 0.0;
    }
    row_texts.push_back(fmt::format("[{}]", fmt::join(numbers, ",")));
  }
  check_invertible(node, matrix);
  std::string json = fmt::format("[{}]", fmt::join(row_texts, ","));
  std::string label = json.size() > longest_matrix_label ? fmt::format("{0}x{0} #{1}", size, short_digest(json)) : json;
  return sized_choice(std::move(matrix), std::move(label), std::move(json), static_cast<int>(size));
}

// Puts the matrix in the file's place, so that the document no longer depends on the file.
Choice read_matrix_file(const Node& node, ParseContext& context) {
  const Node file = node["file"];
  const std::string path = file.text("use the file's path, in quotes");
  SweepJson rows = file.refuse_on_error([&] { return parse_matrix_text(read_input_file(context.folder / path)); });
  Choice choice = read_rows({rows, fmt::format("{} ({})", file.path, abridged(path))}, context);
  choice.value.label = abridged(path, limits::name_length - 3);
  const SweepJson name = node.has("name") ? node.json["name"] : SweepJson(choice.value.label);
  node.json = {{"name", name}, {"matrix", std::move(rows)}};
  return choice;
}

Choice read_rotation(const Node& node) {
  const double degrees = Bounds().read(node);
  const double cosine = portable::cos_pi(degrees / 180);
  const double sine = portable::sin_pi(degrees / 180);
  return sized_choice(Eigen::MatrixXd{{cosine, 0 - sine}, {sine, cosine}}, fmt::format("rotation {}", degrees),
                      fmt::format(R"({{"rotation":{}}})", degrees), 2);
}

Choice read_turned_start(const Node& node) {
  const double degrees = angle_bounds.read(node);
  return {
      TurnedStart{degrees}, {fmt::format("angle {}", degrees), {}, fmt::format(R"({{"angle":{}}})", degrees)}, degrees};
}

Choice read_random_mixing(const Node& node, Faults& faults) {
  node.check_keys(random_mixing_schema(), faults);
  RandomMixing mixing;
  if (node.has("condition")) faults.attempt([&] { mixing.condition = condition_bounds.read(node["condition"]); });
  mixing.dimension = static_cast<int>(dimension_bounds.read_whole(node["dimension"]));
  node.json["condition"] = mixing.condition;
  return sized_choice(
      mixing, fmt::format("random d={} condition={}", mixing.dimension, mixing.condition),
      fmt::format(R"({{"random":{{"dimension":{},"condition":{}}}}})", mixing.dimension, mixing.condition),
      mixing.dimension);
}

Choice read_convolutive(const Node& node, Faults& faults) {
  node.check_keys(convolutive_schema(), faults);
  ConvolutiveMixing mixing;
  mixing.dimension = static_cast<int>(convolved_bounds.read_whole(node["dimension"]));
  if (node.has("taps")) mixing.taps = static_cast<int>(tap_bounds.read_whole(node["taps"]));
  if (node.has("bins")) mixing.bins = static_cast<int>(bin_bounds.read_whole(node["bins"]));
  node.json = {{"dimension", mixing.dimension}, {"taps", mixing.taps}, {"bins", mixing.bins}};
  return sized_choice(mixing,
                      fmt::format("convolutive d={} taps={} bins={}", mixing.dimension, mixing.taps, mixing.bins),
                      SweepJson{{"convolutive", node.json}}.dump(), mixing.dimension);
}

Choice read_matrix(const Node& node, const SweepJson& schema, ParseContext& context) {
  if (node.json.is_string()) node.refuse(fmt::format(R"(to read a file, write {{"file": {}}})", shown(node.json)));
  if (!node.json.is_object()) return read_rows(node, context);
  const std::string form = node.given_form(schema, context.faults);
  if (form == "angle") return read_turned_start(node[form]);
  if (form == "file") return read_matrix_file(node, context);
  if (form == "rotation") return read_rotation(node[form]);
  if (form == "random") return read_random_mixing(node[form], context.faults);
  if (form == "convolutive") return read_convolutive(node[form], context.faults);
  return read_rows(node[form], context);
}

}  // namespace

Kind mixing_kind() {
  const SweepJson object = matrix_object_schema(true);
  return {[object](const Node& node, ParseContext& context) { return read_matrix(node, object, context); },
          any_of_schema({rows_schema(), object}),
          {},
          2};
}

Kind initial_kind() {
  const Kind word = word_kind(start_names);
  const SweepJson object = matrix_object_schema(false);
  const auto read = [word, object](const Node& node, ParseContext& context) {
    return node.json.is_structured() ? read_matrix(node, object, context) : word.read(node, context);
  };
  return {read, any_of_schema({word.schema, rows_schema(), object}), {}, 2};
}

}  // namespace icasweep
