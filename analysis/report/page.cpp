#include "analysis/report/page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "analysis/report/report.hpp"
#include "experiments/results/results_reader.hpp"
#include "experiments/separations/separation_file.hpp"

namespace icasweep {

namespace embedded {
extern const std::string_view page_template, page_style, d3_script, page_script, sweep_script, separation_script;
}

namespace {

double to_digits(double number, int significant_digits, double (*to_whole)(double)) {
  if (!std::isnormal(number)) return number;
  const double shift = significant_digits - 1 - std::floor(std::log10(std::abs(number)));
  // Only positive powers of ten are exact, and the result must be the double nearest to a short decimal.
  const double scale = std::pow(10.0, std::min(std::abs(shift), 300.0));
  return shift > 0 ? to_whole(number * scale) / scale : to_whole(number / scale) * scale;
}

}  // namespace

std::string report_page(const std::filesystem::path& file, const SummaryOptions& options) {
  const bool of_separation = LabelledReader(latest_files(file).front()).kind() == separation_kind.name;
  const Json data = of_separation ? separation_report(file, options) : sweep_report(file, options);
  const std::string_view script = of_separation ? embedded::separation_script : embedded::sweep_script;
  std::string title = data["title"], data_json = json_text(data);
  boost::replace_all(title, "&", "&amp;");
  boost::replace_all(title, "<", "&lt;");
  // With no < in it, the data cannot end its <script> element. In JSON, a < can only be inside a string.
  boost::replace_all(data_json, "<", "\\u003c");
  return fmt::format(fmt::runtime(embedded::page_template), fmt::arg("title", title), fmt::arg("data", data_json),
                     fmt::arg("style", embedded::page_style), fmt::arg("d3", embedded::d3_script),
                     fmt::arg("modules", embedded::page_script), fmt::arg("script", script));
}

Json drawn(double number, int significant_digits) {
  return compact_number(to_digits(number, significant_digits, [](double scaled) { return std::round(scaled); }));
}

Json printed(double number) {
  // A ratio near 1 is printed with as many digits as show its side.
  if (std::abs(number) >= 1000 || std::abs(number - 1) < 0.005) return compact_number(number);
  // A last digit of 0 or 5 is kept for numbers that are exact, so that no other seems to lie on a rounding boundary.
  return compact_number(to_digits(number, 4, [](double scaled) {
    if (std::abs(scaled - std::round(scaled)) < 1e-11) return std::round(scaled);
    return std::trunc(scaled) + (std::fmod(std::trunc(scaled), 5) == 0 ? std::copysign(1.0, scaled) : 0);
  }));
}

}  // namespace icasweep
