#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/page.hpp"
#include "experiments/separations/separation_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

namespace {

// The page has room for about this many points in all, and a plot for about that many.
constexpr std::int64_t waveform_points_in_page = 100'000;
constexpr std::int64_t waveform_points_in_plot = 700;
constexpr std::size_t strongest_channels = 3;

double hundredths(double value) { return std::round(100 * value) / 100; }

// The least and greatest value of each of `points` stretches, so that no spike is lost, and a close view of the middle.
Json waveform_json(const std::vector<double>& source, std::int64_t points) {
  Json low, high, close;
  const std::int64_t samples = std::ssize(source);
  for (std::int64_t point = 0; point < points; ++point) {
    const std::int64_t first = point * samples / points;
    const auto stretch = Eigen::ArrayXd::Map(&source[first], (point + 1) * samples / points - first);
    low.push_back(hundredths(stretch.minCoeff<Eigen::PropagateNumbers>()));
    high.push_back(hundredths(stretch.maxCoeff<Eigen::PropagateNumbers>()));
    close.push_back(hundredths(source[(samples - points) / 2 + point]));
  }
  return {{"low", low}, {"high", high}, {"close", close}};
}

Json rounded_variable(const LabelledReader& file, const std::string& name) {
  Json values = Json::array();
  for (const double value : file.read_all<double>(name)) values.push_back(to_digits(value, 4));
  return values;
}

// For each component, the channels in which it has the largest share of the variance.
Json strongest_json(const LabelledReader& file, std::int64_t components) {
  const std::vector<std::string> channels = file.read_strings("channel");
  const std::vector<double> values = file.read_all<double>("mixing");
  const Eigen::ArrayXXd powers =
      Eigen::Map<const Eigen::ArrayXXd>(values.data(), components, std::ssize(channels)).square();
  const Eigen::ArrayXd totals = powers.colwise().sum();
  Json lists;
  for (std::int64_t k = 0; k < components; ++k) {
    std::vector<std::pair<double, std::string>> shares;
    for (std::int64_t channel = 0; channel < totals.size(); ++channel) {
      if (totals[channel] > 0)
        shares.emplace_back(to_digits(powers(k, channel) / totals[channel], 3), channels[channel]);
    }
    std::sort(shares.rbegin(), shares.rend());
    shares.resize(std::min(shares.size(), strongest_channels));
    lists.push_back(shares);
  }
  return lists;
}

// Components × samples.
std::vector<std::int64_t> checked_shape(const LabelledReader& file, const std::filesystem::path& path) {
  if (file.number_attribute(whole_file, "format_version") > separation_format_version) {
    throw InputError(fmt::format("{} has a newer format than this build reads; use a newer icasweep", path.string()));
  }
  std::vector<std::int64_t> shape = file.shape("sources");
  const std::vector<std::int64_t> channels = file.shape("channel");
  if (shape.size() != 2 || channels.size() != 1 || shape[0] * shape[1] == 0 ||
      file.shape("mixing") != std::vector{channels[0], shape[0]}) {
    throw InputError(fmt::format("{} has been cut down or changed: its variables do not match", path.string()));
  }
  return shape;
}

}  // namespace

Json separation_report(const std::filesystem::path& file) {
  const LabelledReader reader(file);
  const std::vector<std::int64_t> shape = checked_shape(reader, file);
  Json data{
      {"samples", shape[1]}, {"channels", reader.shape("channel")[0]}, {"strongest", strongest_json(reader, shape[0])}};
  for (const char* name : {"recording", "ending", "notes", "warnings", "parameters", "build"}) {
    data[name] = reader.text_attribute(whole_file, name).value_or("");
  }
  for (const char* name : {"sample_rate", "rank", "tolerance", "converged", "fitted_samples"}) {
    data[name] = reader.number_attribute(whole_file, name).value_or(NAN);
  }
  for (const char* name : {"variance_share", "kurtosis", "kappa", "stable", "passes", "gradient"}) {
    data[name] = rounded_variable(reader, name);
  }
  if (reader.contains("agreement")) data["agreement"] = rounded_variable(reader, "agreement");
  // An outlier would flatten the rest of its waveform.
  std::vector<std::uint8_t> left_out(shape[1]);
  if (reader.contains("left_out")) reader.read<std::uint8_t>("left_out", left_out);
  data["window"] = reader.read_all<std::int64_t>("window");
  const std::int64_t points = std::min({shape[1], waveform_points_in_plot, waveform_points_in_page / shape[0] + 1});
  std::vector<double> source(shape[1]);
  for (std::int64_t k = 0; k < shape[0]; ++k) {
    reader.read<double>("sources", source, k * shape[1]);
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = left_out[i] == 0 ? source[i] : NAN;
    data["waveforms"].push_back(waveform_json(source, points));
  }
  data["title"] = "Separation of " + data["recording"].get<std::string>();
  return data;
}

}  // namespace icasweep
