#include "solver/plug_ins/plug_in.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <csignal>
#include <system_error>

#include "icasweep/error.hpp"
#include "icasweep/tile.hpp"

namespace icasweep {
namespace {

thread_local const char* plug_in_of_thread = nullptr;

// From memory, since a worker may have no disk that it can both write and execute. It stays loaded.
void* open_library(const std::string& bytes, const std::string& file) {
  const int descriptor = ::memfd_create("icasweep plug-in", MFD_CLOEXEC);
  if (descriptor < 0 || ::write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot load " + file);
  }
  void* handle = ::dlopen(fmt::format("/proc/self/fd/{}", descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(fmt::format("cannot load {}: {}", file, ::dlerror()));
  return handle;
}

const AlgorithmFacts& facts_in(void* handle) {
  return *static_cast<const AlgorithmFacts*>(::dlsym(handle, "icasweep_facts"));
}

// Endless recursion leaves no room on a thread's own stack.
struct SignalStack {
  std::vector<char> bytes = std::vector<char>(1 << 16);

  SignalStack() {
    const stack_t stack{bytes.data(), 0, bytes.size()};
    ::sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    const stack_t none{nullptr, SS_DISABLE, 0};
    ::sigaltstack(&none, nullptr);
  }
};

}  // namespace

std::string text_checksum(std::string_view text) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:016x}", checksum.checksum());
}

PlugIn::PlugIn(std::string file, std::string source, std::span<const AlgorithmConstant> constants)
    : file_(std::move(file)), source_(std::move(source)), digest_(text_checksum(source_)) {
  declare(constants);
}

PlugIn::PlugIn(std::string file, std::string source, const std::string& library)
    : PlugIn(std::move(file), std::move(source), std::span<const AlgorithmConstant>()) {
  take_blame_for([&] {
    declare(facts_in(open_library(library, file_)).constants);
    return true;
  });
}

void PlugIn::declare(std::span<const AlgorithmConstant> constants) {
  for (AlgorithmConstant constant : constants) {
    constant.name = texts_.emplace_back(constant.name);
    constant.doc = texts_.emplace_back(constant.doc);
    constants_.push_back(constant);
  }
  facts_.name = std::string_view(file_).substr(file_.rfind('/') + 1);
  facts_.constants = constants_;
}

void PlugIn::load(PlugInLibraries libraries) {
  libraries_ = std::move(libraries);
  for (const std::string& set : instruction_sets()) {
    if (libraries_.contains(set)) handles_[set] = open_library(libraries_[set], file_);
  }
  if (!handles_.contains(instruction_sets().front())) {
    throw InputError(fmt::format("{} was not compiled for this processor ({})", file_, instruction_sets().front()));
  }
  facts_ = facts_in(handles_.begin()->second);
  if (!std::ranges::equal(facts_.constants, constants_, {}, &AlgorithmConstant::name, &AlgorithmConstant::name)) {
    throw InputError(fmt::format("{} declares other constants than the sweep lists for it", file_));
  }
  declare({});
}

void (*PlugIn::update(bool single, bool wide, int dimension) const)() {
  const auto found = handles_.find(instruction_sets().front());
  if (found == handles_.end()) throw InputError(file_ + " has not been compiled");
  return reinterpret_cast<void (*(*)(bool, bool, int))()>(::dlsym(found->second, "icasweep_update"))(single, wide,
                                                                                                     dimension);
}

bool PlugIn::take_blame_for(const std::function<bool()>& work) const {
  thread_local const SignalStack stack;
  plug_in_of_thread = file_.c_str();
  const std::shared_ptr<void> until_the_end(nullptr, [](void*) { plug_in_of_thread = nullptr; });
  try {
    return work();
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("the plug-in {} failed: {}", file_, error.what()));
  } catch (...) {
    throw std::runtime_error(fmt::format("the plug-in {} threw an exception", file_));
  }
}

const char* running_plug_in() { return plug_in_of_thread; }

}  // namespace icasweep
