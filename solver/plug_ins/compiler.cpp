#include "solver/plug_ins/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <future>
#include <ranges>
#include <sstream>

#include "icasweep/error.hpp"
#include "icasweep/tile.hpp"

namespace icasweep {
namespace embedded {
// Each file follows a line of "//// " and its path.
extern const std::string_view plug_in_kit;
extern const std::string_view plug_in_starter;
}  // namespace embedded

namespace {

namespace fs = std::filesystem;

constexpr std::string_view common_flags =
    "-std=c++23 -shared -fPIC -fvisibility=hidden -s -ffp-contract=off -fno-math-errno -Wl,-z,defs -w -I.";

std::string contents_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

void write_new(const fs::path& file, std::string_view bytes) {
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + file.string());
}

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent) {
    std::string name = parent / "icasweep-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code stays;
    fs::remove_all(path_, stays);
  }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

fs::path cache_folder() {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  return cache != nullptr && *cache == '/' ? fs::path(cache) / "icasweep"
         : home != nullptr                 ? fs::path(home) / ".cache/icasweep"
                                           : "";
}

// An entry begins with the checksum of its library, so a damaged one is compiled again.
std::string from_cache(const fs::path& entry) {
  const std::string bytes = contents_of(entry);
  const std::string library = bytes.substr(std::min<std::size_t>(16, bytes.size()));
  return bytes.starts_with(text_checksum(library)) ? library : "";
}

void to_cache(const fs::path& entry, const std::string& library) {
  try {
    if (fs::create_directories(entry.parent_path())) fs::permissions(entry.parent_path(), fs::perms::owner_all);
    const TemporaryFolder draft(entry.parent_path());
    write_new(draft.path() / "entry", text_checksum(library) + library);
    fs::rename(draft.path() / "entry", entry);
  } catch (const std::exception&) {  // without a cache, it is only slower
  }
}

void unpack_kit(const fs::path& folder) {
  constexpr std::string_view mark = "\n//// ";
  const std::string_view kit = embedded::plug_in_kit;
  for (std::size_t at = kit.find(mark), next = 0; at != std::string_view::npos; at = next) {
    const std::size_t name = at + mark.size(), text = kit.find('\n', name) + 1;
    next = kit.find(mark, text);
    write_new(folder / kit.substr(name, text - 1 - name), kit.substr(text, next - text));
  }
}

// The first error, at the line of the user's that is nearest to it: in templates, it may lie deep in ours.
std::string first_fault(const std::string& log, const std::string& shown_as, const std::string& source) {
  constexpr std::string_view own = "user.hpp:";
  std::string place, fault;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line) && (fault.empty() || place.empty());) {
    const bool numbered = line.starts_with(own) && line.size() > own.size() && std::isdigit(line[own.size()]) != 0;
    if (numbered && (place.empty() || line.contains("error: ")))
      place = line.substr(own.size(), line.find(": ") - own.size());
    if (const std::size_t at = line.find("error: "); fault.empty() && at != std::string::npos)
      fault = line.substr(at + 7, 300);
  }
  if (place.empty() && log.contains("::PlugIn {")) fault = "end it with  using PlugIn = YourAlgorithm;";
  if (fault.starts_with("use of deleted function") && log.contains("::Kept"))
    fault = "this name would follow the state as it changes; write copy(...) to keep its present value";
  if (place.empty() && log.contains("hwy/highway.h")) fault = "Highway's headers are needed; install libhwy-dev";
  if (place.empty())
    return fmt::format("{} does not compile: {}", shown_as,
                       fault.empty() || log.contains("undefined ref") ? log.substr(0, 1000) : fault);
  std::string text;
  std::istringstream own_lines(source);
  for (int left = std::stoi(place); left > 0; --left) std::getline(own_lines, text);
  return fmt::format("{}:{}: {}\n{}", shown_as, place, fault, text);
}

}  // namespace

PlugInCompiler::PlugInCompiler(std::string shown_as, std::string source)
    : shown_as_(std::move(shown_as)), source_(std::move(source)) {}

std::string PlugInCompiler::compile(const std::string& flags) const {
  const fs::path cache = cache_folder();
  const fs::path entry = cache / (text_checksum(source_) +
                                  text_checksum(fmt::format("{}{}{}", common_flags, flags, embedded::plug_in_kit)));
  if (std::string library = cache.empty() ? "" : from_cache(entry); !library.empty()) return library;

  const TemporaryFolder folder(fs::temp_directory_path());
  unpack_kit(folder.path());
  write_new(folder.path() / "user.hpp", source_);
  write_new(
      folder.path() / "unit.cpp",
      "#include \"solver/plug_ins/head-inl.hpp\"\n#include \"user.hpp\"\n#include \"solver/plug_ins/tail-inl.hpp\"\n");
  const char* chosen = std::getenv("CXX");
  const std::string compiler = chosen != nullptr && *chosen != 0        ? chosen
                               : ::access(ICASWEEP_COMPILER, X_OK) == 0 ? "'" ICASWEEP_COMPILER "'"
                                                                        : "c++";
  std::string quoted;
  for (const char letter : folder.path().string()) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  const int status = std::system(
      fmt::format("cd '{}' && LC_ALL=C {} {} -Isolver/include -idirafter '{}' {} unit.cpp -o unit.so >log 2>&1", quoted,
                  compiler, common_flags, ICASWEEP_HIGHWAY_HEADERS, flags)
          .c_str());
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127) {
    throw InputError(fmt::format("{} needs a C++23 compiler, and {} was not found; install g++, or name one in CXX",
                                 shown_as_, compiler));
  }
  if (WIFSIGNALED(status)) throw std::runtime_error(fmt::format("stopped while compiling {}", shown_as_));
  if (status != 0) throw InputError(first_fault(contents_of(folder.path() / "log"), shown_as_, source_));
  std::string library = contents_of(folder.path() / "unit.so");
  if (!cache.empty()) to_cache(entry, library);
  return library;
}

std::string PlugInCompiler::declarations() const { return compile("-DHWY_COMPILE_ONLY_SCALAR"); }

PlugInLibraries PlugInCompiler::libraries(const std::set<int>& dimensions) const {
  std::vector<int> sizes(dimensions.begin(), dimensions.upper_bound(4));
  const std::string optimised = fmt::format("-O2 -fpeel-loops -DICA_SIZES={} ", fmt::join(sizes, ","));
  std::map<std::string, std::string> flags{
      {instruction_sets().front(), instruction_sets().front() == "scalar" ? "-DHWY_COMPILE_ONLY_SCALAR" : ""}};
#ifdef __x86_64__
  flags["AVX2"] = "-march=haswell -maes -mtune=generic";
  flags["AVX-512"] = "-march=skylake-avx512 -maes -mtune=generic";
#endif
  std::map<std::string, std::future<std::string>> compiling;
  for (const auto& [set, own] : flags)
    compiling[set] = std::async(std::launch::async, &PlugInCompiler::compile, this, optimised + own);
  PlugInLibraries libraries;
  for (auto& [set, library] : compiling) libraries[set] = library.get();
  return libraries;
}

std::string plug_in_interface_checksum() { return text_checksum(embedded::plug_in_kit); }

std::string_view starter_plug_in() { return embedded::plug_in_starter.substr(0, embedded::plug_in_starter.size() - 1); }

}  // namespace icasweep
