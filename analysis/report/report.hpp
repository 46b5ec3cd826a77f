#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "analysis/summary/summary.hpp"

namespace icasweep {

// Every page begins with this.
inline constexpr std::string_view page_signature = "<!DOCTYPE html>\n<!-- icasweep report -->";

// The self-contained page of a results file or of a separation, under 10 MB whatever the file's size.
std::string report_page(const std::filesystem::path& file, const SummaryOptions& options = {});

}  // namespace icasweep
