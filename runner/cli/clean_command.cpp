#include <fmt/ranges.h>

#include <memory>

#include "experiments/text/wording.hpp"
#include "runner/clean_recording.hpp"
#include "runner/cli/commands.hpp"
#include "runner/console/progress.hpp"

namespace icasweep {

void add_clean_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("clean", "Writes a separated recording without some of its components");
  auto request = std::make_shared<CleanRequest>();
  command->add_option("separation", request->separation, "The file that separate wrote")->type_name("FILE")->required();
  command->add_option("--remove", request->removed, "The components to remove, as in 1,4 or 1-4")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  command->add_option("-o,--output", request->output, "Ends with .csv, .tsv, .txt, .wav, .edf, .bdf or .h5, or is -")
      ->type_name("FILE")
      ->required();
  command->add_option("--recording", request->recording, "Where the recording is, if it has moved")->type_name("FILE");
  add_reading_options(*command, request->choice, request->sample_rate);
  command->footer("Example:\n  icasweep clean eeg.h5 --remove 1,4 -o cleaned.edf");
  command->callback([request] {
    const Signals cleaned = clean_recording(*request);
    for (const std::string& note : cleaned.notes) tell("note: " + note);
    if (request->output == "-") return;
    const bool several = request->removed.size() > 1 || request->removed[0].contains('-');
    fmt::print("Removed component{} {} from {} and {}, in {}\n", several ? "s" : "", fmt::join(request->removed, ", "),
               counted(std::ssize(cleaned.chosen_rows), "channel"), counted(cleaned.values.cols(), "sample"),
               request->output.string());
  });
}

}  // namespace icasweep
