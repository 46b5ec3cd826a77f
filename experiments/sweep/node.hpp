#pragma once

#include <concepts>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "icasweep/error.hpp"

// Reading a JSON document so that every fault is found, and named by its path.
namespace icasweep {

using SweepJson = nlohmann::ordered_json;

// One fault. Reading carries on with the next value.
class Fault : public InputError {
 public:
  using InputError::InputError;
};

class Faults {
 public:
  explicit Faults(std::string origin) : origin_(std::move(origin)) {}

  // Throws once there are more than anyone would read.
  void add(const std::string& message);
  std::size_t count() const { return messages_.size(); }
  // Throws an InputError that lists the faults, if there are any.
  void throw_if_any() const;

  // Runs a step and notes the Fault that it throws. Gives whether the step found no fault.
  bool attempt(const std::invocable auto& step) {
    const std::size_t before = count();
    try {
      step();
    } catch (const Fault& fault) {
      add(fault.what());
    }
    return count() == before;
  }

 private:
  std::string origin_;
  std::vector<std::string> messages_;
};

// A value and its place in the document.
struct Node {
  SweepJson& json;
  std::string path;

  bool has(const std::string& key) const { return json.contains(key); }
  std::string path_of(std::string_view key) const;
  // Throws a Fault if the key is missing.
  Node operator[](const std::string& key) const;
  Node operator[](std::size_t index) const;

  // Throws the Fault "<path> is <value>; <remedy>".
  [[noreturn]] void refuse(std::string_view remedy) const;
  // Runs a step, and refuses this value with the message of any InputError that it throws.
  auto refuse_on_error(const std::invocable auto& step) const {
    try {
      return step();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }
  // Each of these refuses any other value: a list of that many items, and text that is not empty.
  std::vector<Node> items(std::size_t least, std::size_t most, std::string_view remedy) const;
  std::string text(std::string_view remedy) const;
  // Throws a Fault unless this is an object, and notes each key that the schema lacks.
  void check_keys(const SweepJson& schema, Faults& faults) const;
  // The same for a one_form_schema(), and gives the key of the form that is given.
  std::string given_form(const SweepJson& schema, Faults& faults) const;
  // Reads a name that the user gives to something.
  std::string name() const;
};

// The numbers that something may be.
struct Bounds {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool whole = false;
  bool above_low = false;  // `low` itself is not allowed

  static Bounds positive() { return {.low = 0, .above_low = true}; }
  static Bounds count(std::int64_t least, std::int64_t most);

  double read(const Node& node) const;
  std::int64_t read_whole(const Node& node) const { return static_cast<std::int64_t>(read(node)); }
  std::string description() const;
  SweepJson schema() const;
};

// The shortest text that reads back as the number.
std::string number_text(double number);
// JSON, cut to a length that suits a message.
std::string shown(const SweepJson& json);
std::vector<std::string> keys_of(const SweepJson& object);

// Pieces of JSON Schema. The parser takes an object's allowed keys from its schema, so the two cannot disagree.
SweepJson object_schema(SweepJson properties, const std::vector<std::string>& required = {});
// An object that has exactly one of these keys, and may have the `others`.
SweepJson one_form_schema(SweepJson forms, const SweepJson& others = SweepJson::object());
SweepJson list_schema(SweepJson items, std::int64_t least, std::int64_t most);
SweepJson any_of_schema(const std::vector<SweepJson>& options);
SweepJson name_schema();
SweepJson formula_schema();
SweepJson described(SweepJson schema, std::string_view description);

// The bytes of a file or pipe. Throws a Fault that says, without naming the file, why it cannot be read.
std::string read_input_file(const std::filesystem::path& file);

// Parses JSON with comments. A key given twice is noted in `faults`; text that cannot be parsed throws a Fault.
SweepJson parse_json_text(std::string_view text, Faults& faults);

}  // namespace icasweep
