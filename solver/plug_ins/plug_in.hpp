#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "icasweep/algorithms.hpp"

namespace icasweep {

// Shared libraries, as bytes, by the name of their instruction set.
using PlugInLibraries = std::map<std::string, std::string>;

// A user's algorithm. It is made of its text and its constants, which is all that a results file tells of it, and can
// run only once it has been given its libraries.
class PlugIn {
 public:
  PlugIn(std::string file, std::string source, std::span<const AlgorithmConstant> constants);
  // Of one that has just been compiled.
  PlugIn(std::string file, std::string source, const std::string& library);
  PlugIn(const PlugIn&) = delete;

  const AlgorithmFacts& facts() const { return facts_; }
  const std::string& file() const { return file_; }
  const std::string& source() const { return source_; }
  const std::string& digest() const { return digest_; }

  // Before any run of it starts. Throws InputError if none of them suits this processor, or declares these constants.
  void load(PlugInLibraries libraries);
  const PlugInLibraries& libraries() const { return libraries_; }
  // Its UpdateGroups for the instruction set in use.
  void (*update(bool single, bool wide, int dimension) const)();

  // While the work goes on, running_plug_in() names this one. So does any exception that its code throws.
  bool take_blame_for(const std::function<bool()>& work) const;

 private:
  void declare(std::span<const AlgorithmConstant> constants);

  std::string file_, source_, digest_;
  std::deque<std::string> texts_;
  std::vector<AlgorithmConstant> constants_;
  AlgorithmFacts facts_;
  PlugInLibraries libraries_;
  std::map<std::string, void*> handles_;
};

// The file of the plug-in that this thread is running, or null. A signal handler may ask, and has a stack to do it on.
const char* running_plug_in();

// Sixteen hexadecimal digits.
std::string text_checksum(std::string_view text);

}  // namespace icasweep
