#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiments/sweep/parameters.hpp"

// The shape of a sweep: which axes and solvers there are, and where each parameter stands.
namespace icasweep {

struct AxisOutline {
  enum class Form { plain, zip, design };

  std::string name;
  Node node;
  Form form = Form::plain;
  std::vector<std::size_t> members{};  // indices of parameters, in the file's order
  std::int64_t points = 1;             // of a design
};

struct Placement {
  Node node;
  std::optional<std::size_t> axis;
};

struct SolverOutline {
  std::string name;
  bool kicked = false;
  std::map<std::size_t, Node> own{};  // by the index of the parameter
};

struct Outline {
  std::vector<SolverOutline> solvers;
  std::vector<AxisOutline> axes;
  ParameterTable table;
  std::vector<std::optional<Placement>> placements;  // in its order

  bool places(std::string_view parameter) const { return placements[*parameter_index(parameter, table)].has_value(); }
};

// The sweep's `fixed` and `grid` must be objects.
Outline read_outline(const Node& sweep, ParameterTable table, Faults& faults);

// Whether a results file could have an axis of that name.
bool may_name_axis(const std::string& name);

SweepJson fixed_schema();
SweepJson grid_schema();
SweepJson solvers_schema();
SweepJson parameter_reference(const std::string& name);
// The schemas to which those refer.
SweepJson parameter_definitions();

}  // namespace icasweep
