#pragma once

#include <filesystem>

#include "analysis/statistics/sweep_summary.hpp"
#include "analysis/summary/summary.hpp"
#include "analysis/sweep_json.hpp"

// The data of the pages. Each page's script finds its data as the constant `report`, and fills <main> from it.
namespace icasweep {

// Both have the page's `title`.
Json sweep_report(const std::filesystem::path& file, SummaryOptions options);
Json separation_report(const std::filesystem::path& file);

// The curves of as many cells as fit in `room` bytes and about two seconds, from the front of the list. Cells share
// their baseline's runs and their theory, so equal parts are stored once:
//
//   {"checkpoints": [...], "parts": [...],
//    "cells": {place: {"solvers": [part, part], "theory": [part or null for each trial that has a path]}}}
Json traces_json(const ResultsReader& results, const CellList& cells, std::size_t room);

// Rounded so that it takes little room in a page. Infinity and NaN stay, and become null there.
double to_digits(double number, int significant_digits);

}  // namespace icasweep
