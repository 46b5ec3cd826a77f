#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "icasweep/separate.hpp"

namespace icasweep {

// Those of a sweep's parameters that belong to the solver, each with what it means and its default in a separation.
std::vector<std::pair<std::string, std::string>> solver_parameter_help();

struct SolverSettings {
  std::string json;                  // every parameter's value, defaults included
  std::vector<std::string> ignored;  // the keys of the file that do not belong to the solver
};

// Sets options.solver from a JSON file, if one is named, and then from `values`, which are as typed on a command line.
// The file holds a cell's `parameters`, a cell, or a whole summary of one cell, in which `solver` may choose among
// named solvers. Throws InputError.
SolverSettings read_solver_settings(const std::filesystem::path& file, const std::string& solver,
                                    const std::map<std::string, std::string>& values, SeparationOptions& options);

// The same from the text of a JSON object, which may hold nothing but the solver's parameters.
void set_solver_parameters(std::string_view json, SeparationOptions& options);

}  // namespace icasweep
