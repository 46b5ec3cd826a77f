#pragma once

#include <filesystem>

#include "analysis/summary/summary.hpp"
#include "analysis/sweep_json.hpp"

// The data of the pages. Each page's script finds its data as the constant `report`, and fills <main> from it.
namespace icasweep {

// Both have the page's `title`.
Json sweep_report(const std::filesystem::path& file, SummaryOptions options);
Json separation_report(const std::filesystem::path& file, const SummaryOptions& options);

// Numbers are shortened so that they take little room. Infinity and NaN stay, and become null in the page.

// For a number that is only drawn.
Json drawn(double number, int significant_digits = 3);
// For one that the page prints, to three digits or as a whole number: it then reads as if it had been rounded once.
Json printed(double number);

}  // namespace icasweep
