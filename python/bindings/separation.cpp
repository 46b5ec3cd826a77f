// Separating samples, all at once or as a stream.

#include "analysis/summary/separation_findings.hpp"
#include "experiments/separations/settings.hpp"
#include "experiments/text/wording.hpp"
#include "python/bindings/bindings.hpp"
#include "runner/run/launcher.hpp"
#include "solver/separation/stream.hpp"

namespace icasweep::python {
namespace {

using separation::Stream;
// Channels × samples, with any strides at all: they may be 0, negative, or no multiple of a value's size.
using SampleView = py::array_t<double>;

Eigen::MatrixXd copy_of(const SampleView& view) {
  Eigen::MatrixXd copy(view.shape(0), view.shape(1));
  const auto* const bytes = static_cast<const char*>(static_cast<const py::array&>(view).data());
  const py::ssize_t down = view.strides(0), across = view.strides(1);
  if (down == sizeof(double) && across == down * copy.rows()) {
    std::memcpy(copy.data(), bytes, sizeof(double) * copy.size());
    return copy;
  }
  // A whole channel or a whole sample at a time would miss the cache at every value.
  constexpr Eigen::Index tile = 8;
  for (Eigen::Index first = 0; first < copy.cols(); first += tile) {
    for (Eigen::Index row = 0; row < copy.rows(); ++row) {
      for (Eigen::Index column = first; column < std::min(first + tile, copy.cols()); ++column)
        std::memcpy(&copy(row, column), bytes + row * down + column * across, sizeof(double));
    }
  }
  return copy;
}

SeparationOptions options_of(const std::string& parameters) {
  SeparationOptions options;
  options.threads = available_cores();
  set_solver_parameters(parameters, options);
  return options;
}

SeparationOptions interruptible(SeparationOptions options) {
  options.progress = [check = SignalCheck()](std::string_view, std::optional<double>) mutable { check(); };
  return options;
}

struct Separation : SeparatedSignals {
  SeparationFindings findings;
};

Separation separated(const SampleView& samples, const SeparationOptions& options,
                     const std::vector<std::string>& channels) {
  Separation result{separate_loaded([&] { return copy_of(samples); }, interruptible(options)), {}};
  result.findings = describe_separation(result, options, channels);
  return result;
}

Eigen::MatrixXd without(const Separation& result, const SampleView& samples, const std::set<int>& components) {
  return without_components(result, copy_of(samples), components, available_cores());
}

auto fields_of(Stream& s) {
  return std::tie(s.waiting, s.is_online, s.centre, s.forward, s.backward, s.start.matrix, s.start.sign_state,
                  s.unmixer.matrix, s.unmixer.sign_state, s.unmixer.algorithm_state, s.seen, s.sums, s.squares,
                  s.updates, s.restarts);
}

Stream unpickled(const py::tuple& values) {
  Stream stream;
  std::size_t index = 0;
  const auto restore = [&]<class... Field>(Field&... field) { ((field = values[index++].cast<Field>()), ...); };
  std::apply(restore, fields_of(stream));
  return stream;
}

}  // namespace

void bind_separation(py::module_& module) {
  using Options = SeparationOptions;
  py::class_<Options>(module, "SeparationOptions")
      .def(py::init(&options_of))
      .def_readwrite("components", &Options::components)
      .def_readwrite("variance_share", &Options::variance_share)
      .def_readwrite("common_units", &Options::common_units)
      .def_readwrite("tolerance", &Options::tolerance)
      .def_readwrite("sample_rate", &Options::sample_rate)
      .def_readwrite("high_pass", &Options::high_pass)
      .def_readwrite("breaks", &Options::breaks)
      .def_readwrite("keep_artefacts", &Options::keep_artefacts)
      .def_readwrite("restarts", &Options::restarts)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("threads", &Options::threads)
      .def("choose_model",
           [](Options& options, const std::string& name) {
             options.model = Model(choice_of("model", name, model_names));
           })
      .def_property(
          "iterations", [](const Options& options) { return options.solver.iterations; },
          [](Options& options, std::int64_t iterations) { options.solver.iterations = iterations; });

  py::class_<Whitening>(module, "Whitening")
      .def_readonly("mean", &Whitening::mean)
      .def_readonly("forward", &Whitening::forward)
      .def_readonly("backward", &Whitening::backward)
      .def_readonly("dropped", &Whitening::dropped);
  py::class_<SeparationFindings>(module, "Findings")
      .def_readonly("ending", &SeparationFindings::ending)
      .def_readonly("notes", &SeparationFindings::notes)
      .def_readonly("warnings", &SeparationFindings::warnings)
      .def_readonly("agreement", &SeparationFindings::agreement);
  py::class_<Separation>(module, "Separation")
      .def_readwrite("sources", &Separation::sources)
      .def_readonly("unmixing", &Separation::unmixing)
      .def_readonly("mixing", &Separation::mixing)
      .def_readonly("whitening", &Separation::whitening)
      .def_readonly("findings", &Separation::findings)
      .def("without", without, WithoutGil())
      .def_property_readonly("model", [](const Separation& result) { return model_names[result.room ? 1 : 0]; })
      .def_property_readonly("iterations", [](const Separation& result) { return result.effort.iterations(); })
      .def_property_readonly("converged", [](const Separation& result) { return result.ending == Ending::converged; });
  module.def("separate", separated, WithoutGil());

  // It gives a new stream, so that a failure leaves the old one as it was.
  const auto continued = [](Stream stream, const SampleView& samples, const Options& options) {
    stream.add(copy_of(samples), interruptible(options));
    return stream;
  };
  py::class_<Stream>(module, "Stream")
      .def(py::init())
      .def(py::init<const Separation&>())
      .def("continued", continued, WithoutGil())
      .def("has_estimate", &Stream::has_estimate)
      .def("mean", &Stream::mean)
      .def("matrices", &Stream::matrices)
      .def_readonly("updates", &Stream::updates)
      .def_readonly("restarts", &Stream::restarts)
      .def(py::pickle(
          [](Stream& stream) { return py::tuple(py::cast(fields_of(stream), py::return_value_policy::copy)); },
          &unpickled));
}

}  // namespace icasweep::python
