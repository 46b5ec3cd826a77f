#pragma once

#include <filesystem>
#include <set>

#include "experiments/recordings/signals.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "icasweep/separate.hpp"

namespace icasweep {

// A separation file of any format, and of either model.
struct StoredSeparation {
  // Throws InputError for any other file.
  explicit StoredSeparation(const std::filesystem::path& path);

  std::string text(const std::string& name) const { return file.text_attribute(whole_file, name).value_or(""); }
  bool is_room() const { return text("model") == model_names[static_cast<int>(Model::room)]; }
  Eigen::VectorXd mean() const;
  Eigen::MatrixXd unmixing() const;
  Eigen::MatrixXd mixing() const;
  Eigen::RowVectorXd source(int component) const;                         // from 0
  Eigen::MatrixXd sources(std::int64_t first, std::int64_t count) const;  // of those samples
  std::vector<Omission> omissions() const;
  int reference() const;  // of a room

  // Whether its sources were made of the chosen rows.
  bool separates(const Signals& recorded) const;
  // Takes these components out of those rows. No other component's source is read.
  void remove(const std::set<int>& removed, Signals& recorded) const;

  LabelledReader file;
  std::vector<std::string> channels;
  int components = 0;
  std::int64_t samples = 0;
};

}  // namespace icasweep
