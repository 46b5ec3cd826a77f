#pragma once

#include "experiments/storage/output_file.hpp"
#include "experiments/sweep/parameters.hpp"

// Users' algorithms in sweeps. A sweep that has been read holds each one's text and constants, so that it can be read
// again with no compiler. That text is never compiled: code runs only from a file that the user names, or that a
// submission has frozen.
namespace icasweep {

// Reads every plug-in that the document names, and gives the parameters with their constants added.
std::vector<Parameter> read_plug_ins(const Node& sweep, ParseContext& context);

// Gives the sweep's plug-ins their libraries, from these files or else from what is frozen in the folder. Each file
// must have the very text of its plug-in.
void compile_plug_ins(const Sweep& sweep, const std::vector<std::filesystem::path>& files,
                      const std::filesystem::path& frozen_in = {});

// The files that let a job in this folder run them, with no compiler, and the contents of each.
std::map<std::filesystem::path, std::string> frozen_plug_ins(const Sweep& sweep, const std::filesystem::path& folder);

}  // namespace icasweep
