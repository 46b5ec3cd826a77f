#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "experiments/separations/settings.hpp"
#include "experiments/text/wording.hpp"
#include "runner/cli/commands.hpp"
#include "runner/console/progress.hpp"
#include "runner/run/launcher.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/separate_recording.hpp"

namespace icasweep {
namespace {

// Each goes by its name in a sweep, with hyphens or with underscores.
void add_solver_options(CLI::App& command, std::map<std::string, std::string>& values) {
  for (const auto& [name, help] : solver_parameter_help()) {
    std::string flags = "--" + name;
    std::ranges::replace(flags, '_', '-');
    if (name.contains('_')) flags += ",--" + name;
    const auto set = [&values, key = name](const std::string& text) { values[key] = text; };
    command.add_option_function<std::string>(flags, set, help)->type_name("VALUE")->group("The solver, as in a sweep");
  }
}

// A line as each stage begins, and more in a long one, ever more seldom. A short job shows none.
class StageLog {
 public:
  void show(std::string_view stage, const std::string& detail) {
    const double age = age_.seconds();
    if (age < (stage == stage_ ? next_time_ : quiet_seconds)) return;
    stage_ = stage;
    next_time_ = age + std::clamp(age / 4, 1.0, 60.0);
    tell(fmt::format("[{:.1f} s] {}{}", age, stage, detail));
  }

 private:
  static constexpr double quiet_seconds = 0.5;
  Stopwatch age_;
  std::string stage_;
  double next_time_ = 0;
};

// Of many, the first and the last ones, since a column that is no signal is most often at an end.
std::string channel_list(std::vector<std::string> names) {
  constexpr std::ptrdiff_t at_each_end = 12;
  if (const std::ptrdiff_t hidden = std::ssize(names) - 2 * at_each_end; hidden > at_each_end) {
    *names.erase(names.begin() + at_each_end, names.end() - at_each_end - 1) = fmt::format("({} more)", hidden);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

void separate_and_tell(SeparateRequest request) {
  StageLog log;
  request.choice.progress = [&](double share) { log.show("reading", ": " + percent_text(share)); };
  request.options.progress = [&](std::string_view stage, std::optional<double> gradient) {
    log.show(stage, gradient ? fmt::format(": gradient {:.2g}", *gradient) : "");
  };
  const auto [result, record] = separate_recording(request);
  for (const std::string& note : record.findings.notes) tell("note: " + note);
  for (const std::string& warning : record.findings.warnings) tell("warning: " + warning);
  if (result.ending != Ending::converged) tell("warning: the separation has not converged");
  fmt::print(request.csv == "-" ? stderr : stdout, "{} from {} and {} (rank {}), in {}\n{}\nChannels: {}\n",
             counted(result.sources.rows(), "component"), counted(std::ssize(record.channels), "channel"),
             counted(result.sources.cols(), "sample"), result.whitening.rank, request.output.string(),
             record.findings.ending, channel_list(record.channels));
  if (!record.findings.agreement.empty()) {
    fmt::print(request.csv == "-" ? stderr : stdout, "Agreement of each component across {}: {:.2f}\n",
               counted(request.options.restarts, "restart"), fmt::join(record.findings.agreement, ", "));
  }
}

}  // namespace

void add_separate_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("separate", "Separates a recording into independent sources");
  auto request = std::make_shared<SeparateRequest>();
  SeparationOptions& options = request->options;
  options.threads = available_cores();
  command->add_option("recording", request->recording, "Delimited text, WAV, FLAC, EDF, BDF or HDF5")
      ->type_name("FILE")
      ->required();
  command->add_option("-o,--output", request->output, "The HDF5 file of sources, unmixing, mixing and mean")
      ->type_name("FILE")
      ->required();
  command->add_option("--csv", request->csv, "Also write the sources as CSV")->type_name("FILE");
  command->add_option("--wav", request->wav_folder, "Also write each source as a WAV file")->type_name("FOLDER");
  command->add_option("--channels", request->choice.channels, "Names, numbers from 1, or ranges, as in Fz,Cz,10-20")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_reading_options(*command, request->choice, request->sample_rate);
  command->add_option("--components", options.components, "How many sources to find [the rank of the channels]");
  command
      ->add_option("--high-pass", options.high_pass, "Fit to high-passed samples, or with 0 never [where drift harms]")
      ->type_name("HZ");
  const auto choose = [request](const std::string& name) {
    request->options.model = Model(choice_of("--model", name, model_names));
  };
  command
      ->add_option_function<std::string>("--model", choose,
                                         "Whether sources arrive with delays and echoes [by the data]")
      ->type_name("instantaneous|room");
  command->add_flag("--keep-artefacts", options.keep_artefacts, "Fit flat, clipped and outlying samples too");
  command->add_option("--restarts", options.restarts, "Fit N more times, and give each component's agreement")
      ->type_name("N");
  command->add_option("--tolerance", options.tolerance, "Stop once no entry of the relative gradient is larger")
      ->capture_default_str();
  command->add_option("--iterations", options.solver.iterations, "The most updates and Newton steps, together")
      ->capture_default_str();
  command->add_option("--seed", options.seed, "Decides the order in which samples are seen")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  command->add_option("--threads", options.threads, "Does not change the result [every core]");
  command->add_option("--parameters", request->parameters_file, "JSON: a cell's parameters, or a summary of one cell")
      ->type_name("FILE")
      ->group("The solver, as in a sweep");
  command->add_option("--solver", request->solver, "Which of that summary's named solvers [its one challenger]")
      ->type_name("NAME")
      ->needs("--parameters")
      ->group("The solver, as in a sweep");
  add_solver_options(*command, request->parameters);
  command->footer(
      "Examples:\n"
      "  icasweep separate eeg.edf -o eeg.h5\n"
      "  icasweep separate party.wav -o party.h5 --wav voices");
  command->callback([request] { separate_and_tell(*request); });
}

}  // namespace icasweep
