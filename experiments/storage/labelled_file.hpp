#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "experiments/storage/output_file.hpp"

// HDF5 files that xarray and ncdump open with named axes. Arrays are flat and row-major, and a slab is a run of
// consecutive elements. Like HDF5 itself, these classes must not be used by two threads at once.
namespace icasweep {

template <class T>
concept Element = std::same_as<T, char> || std::same_as<T, std::uint8_t> || std::same_as<T, std::int64_t> ||
                  std::same_as<T, float> || std::same_as<T, double>;

using Attribute = std::variant<std::string, std::int64_t, std::uint64_t, double, std::vector<std::uint8_t>>;

// In place of a variable's name, for the attributes of the file itself.
inline const std::string whole_file = "/";

// HDF5 1.10 crashes in its exit handler once a close has failed. Call this first, and only in a process of our own.
void skip_hdf5_exit_handler();

// What a command writes in its files, so that a user's additions can be told from it.
struct FileKind {
  std::string name;                      // such as "replay"
  std::vector<std::string> described{};  // the variables that have a long_name
  std::vector<std::string> others{};     // as "variable", "group/variable", "variable@attribute" or "@attribute"
};

// Writes an OutputFile, which appears whole at publish() or not at all.
//
//   LabelledWriter file("trial.h5", replay_kind, permissions);
//   file.add_index("iteration", 101);
//   file.add_values("ici", {"iteration"}, values, "inter-channel interference");
//   file.publish();
class LabelledWriter {
 public:
  using Dimensions = std::vector<std::string>;

  // An existing file is replaced only if it is of the same kind, with nothing added.
  LabelledWriter(const std::filesystem::path& file, const FileKind& kind, const Permissions& permissions = {});
  // For a caller that has its own rule for what may be replaced.
  LabelledWriter(OutputFile output, const std::string& kind);
  ~LabelledWriter();

  // Each of these adds a dimension: bare, with the coordinate 0, 1, 2, ..., or with the given coordinate.
  void add_dimension(const std::string& name, std::int64_t size);
  void add_index(const std::string& name, std::int64_t size);
  template <Element T>
  void add_coordinate(const std::string& name, const std::vector<T>& values);
  void add_coordinate(const std::string& name, const std::vector<std::string>& labels);

  // Contiguous, and allocated but not filled: the caller writes it. A name such as "group/name" puts it in a group.
  template <Element T>
  void add_variable(const std::string& name, const Dimensions& dimensions, const std::string& long_name = "");
  template <Element T>
  void write(const std::string& variable, std::span<const T> slab, std::int64_t first = 0);

  // Adds a variable and writes it whole.
  template <Element T>
  void add_values(const std::string& name, const Dimensions& dimensions, const std::vector<T>& values,
                  const std::string& long_name = "") {
    add_variable<T>(name, dimensions, long_name);
    write<T>(name, values);
  }
  void add_values(const std::string& name, const Dimensions& dimensions, const std::vector<std::string>& values);

  void set_attribute(const std::string& variable, const std::string& name, const Attribute& value);

  // Closes, syncs and renames. Nothing may be called afterwards.
  void publish();

 private:
  struct File;
  std::unique_ptr<File> file_;
};

// Whether the file is HDF5, with or without a user block at its start.
bool is_hdf5_file(const std::filesystem::path& file);

// Reads any HDF5 file, and takes no lock on it. Faults of the file are thrown as InputError.
class LabelledReader {
 public:
  explicit LabelledReader(const std::filesystem::path& file);
  ~LabelledReader();

  // As given to LabelledWriter; empty for another program's file.
  std::string kind() const;
  // The variables, groups and attributes, at any depth, that a file of that kind would not have.
  std::vector<std::string> additions(const FileKind& kind) const;
  // The paths of all two-dimensional datasets of numbers, in whatever group.
  std::vector<std::string> numeric_matrices() const;
  bool contains(const std::string& variable) const;
  bool holds_numbers(const std::string& variable) const;
  std::vector<std::int64_t> shape(const std::string& variable) const;

  // Numbers are converted to T.
  template <Element T>
  void read(const std::string& variable, std::span<T> slab, std::int64_t first = 0) const;
  template <Element T>
  std::vector<T> read_all(const std::string& variable) const;
  std::vector<std::string> read_strings(const std::string& variable) const;

  // Nothing if the attribute is absent, or is not one value of that type.
  std::optional<std::string> text_attribute(const std::string& variable, const std::string& name) const;
  std::optional<double> number_attribute(const std::string& variable, const std::string& name) const;

  // Where in the file the variable starts, if it lies there as a plain array of T. Compressed variables do not.
  template <Element T>
  std::optional<std::int64_t> offset(const std::string& variable) const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace icasweep
