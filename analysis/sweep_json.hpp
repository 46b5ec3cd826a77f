#pragma once

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include "experiments/sweep/sweep.hpp"

// How the summary and the report put a sweep into JSON. For source files only: the JSON library is slow to compile.
namespace icasweep {

using Json = nlohmann::ordered_json;

// A file's name, and so a sweep's, need not be UTF-8.
inline std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

inline bool is_small_integer(double number) { return std::abs(number) < 1e15 && std::trunc(number) == number; }

// 10, not 10.0.
inline Json compact_number(double number) {
  return is_small_integer(number) ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

// The shortest text that reads back as the same number; nothing for NaN.
inline void append_number(std::string& text, double number) {
  if (std::isnan(number)) return;
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  // Most are counts, which print faster as integers, and with no exponent.
  const char* const last = is_small_integer(number)
                               ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(number)).ptr
                               : std::to_chars(digits.data(), end, number, std::chars_format::general).ptr;
  text.append(digits.data(), last - digits.data());
}

// Without the digits that a float does not have.
inline double single_precision(double number) {
  std::array<char, 32> digits{};
  std::from_chars(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<float>(number)).ptr, number);
  return number;
}

// As in the results file's coordinates.
inline Json number_or_label(const Value& value) {
  return value.number ? compact_number(*value.number) : Json(value.label);
}

// A budget or a threshold that varies is null, as is the default threshold.
inline Json describe_sweep(const Sweep& sweep) {
  Json json{{"name", sweep.name()}, {"seed", sweep.seed()}, {"trials", sweep.trials()}, {"iterations", nullptr},
            {"samples", nullptr},   {"threshold", nullptr}, {"fixed", Json::object()}};
  for (const auto& [name, value, role] : sweep.fixed_settings()) {
    if (role == Role::judging) {
      json[name] = Json::parse(value.json);
    } else {
      json["fixed"][name] = number_or_label(value);
    }
  }
  return json;
}

}  // namespace icasweep
