#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "experiments/recordings/signals.hpp"
#include "runner/console/run_process.hpp"

namespace icasweep {

inline std::string unless_positive(const std::string& text) {
  double number = 0;
  const bool positive = CLI::detail::lexical_cast(text, number) && number > 0 && std::isfinite(number);
  return positive ? "" : text + " is not a positive number";
}

inline void add_sweep_options(CLI::App& options, std::filesystem::path& sweep, std::vector<std::string>& overrides) {
  options.add_option("sweep", sweep, "The sweep's JSON file")->required();
  options.add_option("--set", overrides, "Replace a value of the sweep; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

inline void add_reading_options(CLI::App& options, SignalChoice& choice, std::optional<double>& sample_rate) {
  options.add_option("--dataset", choice.dataset, "Which matrix of an HDF5 file")->type_name("NAME");
  const auto set_mark = [&choice](const std::string& mark) { choice.decimal_mark = mark.front(); };
  options
      .add_option_function<std::string>("--decimal", set_mark, "The decimal mark of a text file, where it is in doubt")
      ->check(CLI::IsMember({".", ","}).description(""))
      ->type_name(".|,");
  options.add_option("--sample-rate", sample_rate, "In place of the recording's own")
      ->type_name("HZ")
      ->check(unless_positive);
}

// Each adds subcommands, whose callbacks do their work. Only `run` ends otherwise than by success or an exception.
void add_sweep_commands(CLI::App& app, ExitCode& code);
void add_results_commands(CLI::App& app);
void add_separate_command(CLI::App& app);
void add_clean_command(CLI::App& app);

}  // namespace icasweep
