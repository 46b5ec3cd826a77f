#pragma once

#include <pybind11/eigen.h>
#include <pybind11/functional.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "runner/run/stopwatch.hpp"

// The module icasweep._core, which only icasweep's own Python calls. It converts values and decides nothing.
namespace icasweep::python {

namespace py = pybind11;
using namespace py::literals;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

void bind_sweeps(py::module_& module);
void bind_results(py::module_& module);
void bind_separation(py::module_& module);

// Messages name files, whose names need not be UTF-8.
inline py::str text_of(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

// Gives sentences to a Python function, from code that does not hold the GIL.
inline std::function<void(const std::string&)> notes_to(const py::function& tell) {
  return [&tell](const std::string& sentence) {
    const py::gil_scoped_acquire gil;
    tell(text_of(sentence));
  };
}

// Lets Python's signal handlers run, and throws what they raise. It may be called very often, without the GIL.
class SignalCheck {
 public:
  void operator()() {
    if (since_.seconds() < 0.05) return;
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    since_.restart();
  }

 private:
  Stopwatch since_;
};

}  // namespace icasweep::python
