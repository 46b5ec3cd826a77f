#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "experiments/sweep/parameters.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

// A shell removes quotes, so what is not JSON and does not look like it is text.
SweepJson override_value(const std::string& text, Faults& faults) {
  const bool structured = text.find_first_of("[{\"") == 0;
  return structured || SweepJson::accept(text) ? parse_json_text(text, faults) : SweepJson(valid_utf8(text));
}

// Whether a value for a bare parameter belongs in `fixed` or in `grid`.
std::string section_for(const Parameter& parameter, const SweepJson& value) {
  if (!value.is_array() || value.empty()) return is_range(value) ? "grid" : "fixed";
  if (parameter.kind.list_depth == 1 && value.size() > 1 && std::ranges::all_of(value, &SweepJson::is_number)) {
    throw Fault(fmt::format("write fixed.{0} for one number for each source, or grid.{0} for an axis", parameter.name));
  }
  return parameter.kind.is_one_matrix(value) ? "fixed" : "grid";
}

// How trials are judged may stand in three places, and a budget has two names. The new value replaces them all.
void remove_judging(SweepJson& sweep, const std::string& name) {
  for (const std::string& key :
       name == "threshold" ? std::vector{name} : std::vector<std::string>{"iterations", "samples"}) {
    sweep.erase(key);
    sweep["fixed"].erase(key);
    if (key != name) sweep["grid"].erase(key);
  }
}

void assign_override(SweepJson& sweep, std::vector<std::string> keys, SweepJson value, ParameterTable table) {
  if (const auto parameter = parameter_index(keys.front(), table); parameter && keys.size() == 1) {
    keys.insert(keys.begin(), section_for(table[*parameter], value));
  } else if (parameter) {
    keys.insert(keys.begin(), sweep["grid"].contains(keys.front()) ? "grid" : "fixed");
  }
  const bool in_section = keys.front() == "fixed" || keys.front() == "grid";
  if (in_section && keys.size() == 1 && !value.is_object()) throw Fault("use an object {parameter: ..., ...}");
  if (in_section && keys.size() == 2) {
    sweep[keys.front() == "grid" ? "fixed" : "grid"].erase(keys.back());
    if (const auto index = parameter_index(keys.back()); index && parameters()[*index].role == Role::judging) {
      remove_judging(sweep, keys.back());
      if (value.is_null()) return void(sweep["grid"].erase(keys.back()));
      if (keys.front() == "fixed") keys.erase(keys.begin());
    }
  }
  if (keys.size() > limits::nesting) throw Fault("the key is nested too deep");

  if (keys.size() > 1 && keys.front() == "solvers" && !sweep.contains("solvers")) {
    sweep["solvers"] = {{"unperturbed", SweepJson::object()}, {"perturbed", {{"kicks", true}}}};
  }
  SweepJson* parent = &sweep;
  for (const std::string& key : std::span(keys).first(keys.size() - 1)) {
    parent = &(*parent)[key];
    if (parent->is_null()) *parent = SweepJson::object();
    if (!parent->is_object())
      throw Fault(fmt::format("{} is {}, which has no keys; set it whole", key, shown(*parent)));
  }
  // A misspelt key is kept, so that it is reported.
  if (value.is_null() && parent->erase(keys.back()) > 0) return;
  (*parent)[keys.back()] = std::move(value);
}

}  // namespace

void apply_override(SweepJson& sweep, const std::string& assignment, ParameterTable table, Faults& faults) {
  try {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0) throw Fault("write key=value, as in trials=100");
    std::vector<std::string> keys;
    boost::split(keys, valid_utf8(assignment.substr(0, equals)), boost::is_any_of("."));
    assign_override(sweep, keys, override_value(assignment.substr(equals + 1), faults), table);
  } catch (const Fault& fault) {
    faults.add(fmt::format("--set {}: {}", shown(assignment), fault.what()));
  }
}

}  // namespace icasweep
