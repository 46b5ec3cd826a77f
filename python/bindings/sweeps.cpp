// The calls that take a sweep.

#include "analysis/theory/problems.hpp"
#include "experiments/text/wording.hpp"
#include "python/bindings/bindings.hpp"
#include "runner/plan/plan.hpp"
#include "runner/run/run.hpp"
#include "runner/run/thread_pool.hpp"
#include "runner/submit/submit.hpp"

namespace icasweep::python {
namespace {

using std::filesystem::path;

bool is_gpu(const std::string& device) {
  return choice_of("--device", device, std::to_array<std::string_view>({"cpu", "cuda"})) == 1;
}

Sweep read(const path& file, const std::optional<std::string>& text, const std::vector<std::string>& overrides,
           const std::optional<path>& output) {
  return with_precision_of_output(text ? load_sweep_text(*text, file, overrides) : load_sweep(file, overrides),
                                  output.value_or(""));
}

// Whatever Python raises meanwhile stops the run, which saves its results before that is passed on.
void run(const Sweep& sweep, const path& output, std::optional<int> threads, const std::string& device,
         const py::function& note, const std::function<void(double, std::string)>& progress) {
  std::exception_ptr raised;
  const auto guarded = [&](const auto& call) {
    try {
      if (!raised) call();
    } catch (const py::error_already_set&) {
      raised = std::current_exception();
    }
  };
  SignalCheck check_signals;
  const RunHooks hooks{.note = [&](const std::string& text) { guarded([&] { notes_to(note)(text); }); },
                       .progress = [&](const Progress& now) { guarded([&] { progress(now.share(), now.text()); }); },
                       .stop =
                           [&] {
                             guarded([&] { check_signals(); });
                             return raised ? std::optional<std::string>("early") : std::nullopt;
                           }};
  const Backend backend = is_gpu(device) ? gpu_backend() : Backend();
  ThreadPool pool(threads.value_or(usual_threads(backend)), backend);
  const RunOutcome outcome = run_sweep(sweep, output, backend, pool, hooks);
  if (!outcome.finished) notes_to(note)(outcome.stop_text("early", output));
  if (raised) std::rethrow_exception(raised);
}

std::string theory_json(const Sweep& sweep, const std::vector<std::string>& where) {
  std::string text;
  TextOutput out(text);
  write_theory_json(sweep, distinct_problems(sweep, where), out);
  return text;
}

std::optional<std::string> submit(const Sweep& sweep, const path& output, const std::string& time, JobOptions job,
                                  const std::string& scheduler, const std::string& device, bool dry_run,
                                  const py::function& note) {
  job.system = static_cast<BatchSystem>(choice_of("--scheduler", scheduler, batch_system_names));
  job.gpus = is_gpu(device);
  const Submission submission(sweep, output, time, job);
  if (!dry_run) return submission.submit(notes_to(note));
  std::ranges::for_each(submission.dry_run_notes(), notes_to(note));
  return submission.script;
}

}  // namespace

void bind_sweeps(py::module_& module) {
  py::class_<Sweep>(module, "Sweep");  // NOLINT(bugprone-unused-raii): making it registers it
  py::class_<JobOptions>(module, "JobOptions")
      .def(py::init())
      .def_readwrite("tasks", &JobOptions::tasks)
      .def_readwrite("shards", &JobOptions::shards)
      .def_readwrite("partition", &JobOptions::partition)
      .def_readwrite("account", &JobOptions::account)
      .def_readwrite("directives", &JobOptions::directives)
      .def_readwrite("setup", &JobOptions::setup)
      .def_readwrite("launcher", &JobOptions::launcher)
      .def_readwrite("max_requeues", &JobOptions::max_requeues)
      .def_readwrite("program", &JobOptions::program);
  module.def("read_sweep", read, WithoutGil());
  module.def("run", run, WithoutGil());
  module.def(
      "plan",
      [](const Sweep& sweep, const std::optional<path>& output) { return plan_sweep(sweep, output.value_or("")); },
      WithoutGil());
  module.def("theory_json", theory_json, WithoutGil());
  module.def("submit", submit, WithoutGil());
}

}  // namespace icasweep::python
