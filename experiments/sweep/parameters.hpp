#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiments/sweep/kinds.hpp"

namespace icasweep {

// Something that may stand in `fixed` or in `grid`. The parser, the schema and `init` all work from this.
struct Parameter {
  std::string name;
  std::string doc;
  std::string default_json;  // empty if the sweep must give it
  Role role;
  Kind kind;
  std::function<void(const Datum&, Run&)> set;
  std::function<bool(const AlgorithmFacts&)> used_by{};  // if not by every algorithm
  bool is_constant = false;
  // A parameter, perhaps this one, without which it is no part of a sweep. Its default must then change nothing.
  std::string switched_by{};

  // Whether solvers may differ in it. Otherwise it belongs to the problem, or to how trials are judged.
  bool belongs_to_solver() const { return role != Role::problem && role != Role::judging; }
};

// A value of null leaves the run's default.
inline void apply(const Parameter& parameter, const Choice& choice, Run& run) {
  if (!std::holds_alternative<std::monostate>(choice.datum)) parameter.set(choice.datum, run);
}

// Their order is that of a Sobol design's dimensions, so no two may change places.
const std::vector<Parameter>& parameters();
// A sweep has these and, after them, the constants of its plug-ins.
using ParameterTable = std::span<const Parameter>;
std::optional<std::size_t> parameter_index(std::string_view name, ParameterTable table = parameters());
std::vector<std::string> parameter_names(ParameterTable table = parameters());

Parameter constant_parameter(const AlgorithmConstant& constant);
// What a choice of `algorithm` stands for.
const AlgorithmFacts& algorithm_in(const Choice& choice);

// Makes the change that `--set key=value` asks for, in a sweep whose `fixed` and `grid` are objects.
void apply_override(SweepJson& sweep, const std::string& assignment, ParameterTable table, Faults& faults);

// The message for a key that is no parameter, with a remedy.
std::string unknown_parameter(const std::string& path, const std::string& key, ParameterTable table = parameters());

}  // namespace icasweep
