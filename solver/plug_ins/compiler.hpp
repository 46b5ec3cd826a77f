#pragma once

#include <filesystem>
#include <set>

#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {

// Compiles plug-ins with $CXX, or else the compiler that built icasweep, or else c++. What it has compiled, it keeps in
// $XDG_CACHE_HOME/icasweep or ~/.cache/icasweep. A fault in a plug-in is an InputError that names its line.
class PlugInCompiler {
 public:
  // `shown_as` stands for the file in messages.
  PlugInCompiler(std::string shown_as, std::string source);

  // A library that says only what the plug-in declares.
  std::string declarations() const;
  // For every instruction set that a worker may have, with code of its own for these numbers of sources.
  PlugInLibraries libraries(const std::set<int>& dimensions) const;

 private:
  std::string compile(const std::string& flags) const;

  std::string shown_as_, source_;
};

// Changes whenever libraries that were compiled for this build would not suit another.
std::string plug_in_interface_checksum();

std::string_view starter_plug_in();

}  // namespace icasweep
