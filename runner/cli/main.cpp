#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <vector>

#include "experiments/build_info.hpp"
#include "experiments/recordings/signals.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "runner/cli/commands.hpp"
#include "runner/mpi/channel.hpp"
#include "runner/run/launcher.hpp"

namespace icasweep {
namespace {

std::string version_text() {
  return fmt::format("{}\nMPI: {}\ninstruction set: {}\nrecordings: {}", build_description(), mpi_description(),
                     instruction_sets().front(), recording_formats());
}

// No command was given, or none that exists.
ExitCode refuse_command(const CLI::App& app) {
  const std::vector<std::string> words = app.remaining();
  if (words.empty()) {
    fmt::print(stderr, "{}", app.help());
    return ExitCode::bad_input;
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  throw InputError(
      fmt::format("\"{}\" is not a command; {}", abridged(words.front()), suggest_word(words.front(), names)));
}

ExitCode dispatch(int argc, char** argv) {
  if (const char* name = std::getenv("ICASWEEP_INSTRUCTION_SET")) use_instruction_set(name);
  CLI::App app{"Compares online ICA solvers, and finds out when random kicks help them to separate mixed signals.",
               "icasweep"};
  app.set_version_flag("--version", version_text);
  app.require_subcommand(1);
  app.footer(
      "Example:\n"
      "  icasweep init sweep.json && icasweep run sweep.json -o results.h5 && icasweep report results.h5\n"
      "Each command has its own --help.");
  ExitCode code = ExitCode::done;
  add_sweep_commands(app, code);
  add_results_commands(app);
  add_separate_command(app);
  add_clean_command(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // Every rank of a job finds the same fault, and rank 0 speaks for them all.
    if (const std::optional<Launch> launch = detect_launch(); launch && launch->rank != 0) return ExitCode::done;
    if (app.get_subcommands().empty() && error.get_exit_code() != 0) return refuse_command(app);
    return app.exit(error) == 0 ? ExitCode::done : ExitCode::bad_input;
  }
  return code;
}

}  // namespace
}  // namespace icasweep

int main(int argc, char** argv) {
  // A write past the file-size limit must be an error to report, not the end of the process.
  std::signal(SIGXFSZ, SIG_IGN);
  // The shards of a job array are all open at once.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4096));
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  icasweep::skip_hdf5_exit_handler();
  icasweep::name_crashing_plug_ins();
  try {
    const icasweep::ExitCode code = icasweep::dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return static_cast<int>(code);
  } catch (const std::exception& error) {
    return static_cast<int>(icasweep::report_error(error));
  }
}
