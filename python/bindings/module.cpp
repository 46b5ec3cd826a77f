#include <system_error>

#include "icasweep/error.hpp"
#include "python/bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace icasweep::python;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the type
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const icasweep::InputError& error) {
      const py::object with_keywords = py::module_::import("icasweep._arguments").attr("with_keywords");
      PyErr_SetObject(PyExc_ValueError, with_keywords(text_of(error.what())).ptr());
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), text_of(error.what())).ptr());
    }
  });
  module.attr("__version__") = ICASWEEP_VERSION;
  bind_sweeps(module);
  bind_results(module);
  bind_separation(module);
}
