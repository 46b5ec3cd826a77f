#pragma once

#include <stdexcept>
#include <string_view>

namespace icasweep {

// A fault in what the user gave us. The message names the place, the value and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws one, which names the value, unless it is from `low` to `high`.
void require_within(std::string_view name, double value, double low, double high);

}  // namespace icasweep
