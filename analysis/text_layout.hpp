#pragma once

#include <string>
#include <vector>

// Text as a terminal shows it.
namespace icasweep {

using TextRow = std::vector<std::string>;

// Rows of equal length, as lines with their columns aligned on the left.
std::string in_columns(const std::vector<TextRow>& rows);

// A sentence as lines. The first begins with `lead`, and the others are indented as far.
std::string wrapped(const std::string& sentence, const std::string& lead);

// The items, joined by `separator`. Of more than `most`, "..." stands for all but the first ones and the last.
std::string short_list(std::vector<std::string> items, std::size_t most, std::string_view separator = ", ");

}  // namespace icasweep
