#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "experiments/results/carryover.hpp"
#include "experiments/results/results_writer.hpp"
#include "experiments/storage/output_file.hpp"

namespace icasweep {

// Decides what a sweep needs of its output, without writing; then, if asked, does it.
class OutputPlan {
 public:
  // Throws InputError if the sweep cannot be run onto this file.
  OutputPlan(std::filesystem::path file, Sweep sweep, Fingerprints fingerprints, WriterOptions options = {});

  const Preparation& preparation() const { return preparation_; }

  // `lock` must have been held since before the plan was made.
  void carry_out(const std::shared_ptr<WriterLock>& lock) const;

 private:
  void open_old_file();
  void require_same_numbers(const ResultsReader& file) const;
  void plan_imports();
  void plan_extension();
  void require_room(std::int64_t file_size) const;

  std::filesystem::path file_;
  Sweep sweep_;
  Fingerprints fingerprints_;
  WriterOptions options_;
  Preparation preparation_;
  std::optional<ResultsReader> old_;
  std::optional<Carryover> carryover_;           // unless the file is used as it is
  std::optional<std::filesystem::path> backup_;  // a name for the old file, if it holds what the new one will not
};

// A name such as results.LABEL-1.h5 that no other file has.
std::filesystem::path name_beside(const std::filesystem::path& output, const std::string& label);

}  // namespace icasweep
