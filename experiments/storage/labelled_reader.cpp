#include <fmt/format.h>

#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "experiments/storage/hdf5.hpp"
#include "experiments/storage/input_file.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "experiments/storage/raw_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

using hdf5::check;
using hdf5::Handle;

Handle open_for_reading(const std::filesystem::path& file) {
  const auto refusal = [&](const std::string& reason) { return InputError(file.string() + " " + reason); };
  require_readable_file(file);
  try {
    return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  } catch (const hdf5::Failure& failure) {
    if (failure.cause == H5E_NOTHDF5) throw refusal("is not an HDF5 file");
    if (failure.cause == H5E_TRUNCATED) throw refusal("is truncated, as by a copy that did not finish");
    throw refusal(fmt::format("is damaged or truncated ({})", failure.what()));
  }
}

int descriptor_of(hid_t file) {
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  return *static_cast<int*>(descriptor);
}

std::string file_name_of(hid_t object) {
  std::string name(check(H5Fget_name(object, nullptr, 0)), '\0');
  check(H5Fget_name(object, name.data(), name.size() + 1));
  return name;
}

// Reads strings of fixed or variable length. `read` fills a buffer with values of the given type.
std::vector<std::string> decode_strings(hid_t stored_type, std::size_t count,
                                        const std::function<herr_t(hid_t, void*)>& read) {
  std::vector<std::string> strings;
  if (check(H5Tis_variable_str(stored_type)) > 0) {
    std::vector<char*> texts(count);
    check(read(stored_type, static_cast<void*>(texts.data())));
    for (char* text : texts) {
      strings.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
  } else {
    const std::size_t length = H5Tget_size(stored_type);
    std::vector<char> texts(count * length);
    check(read(stored_type, texts.data()));
    for (std::size_t i = 0; i < count; ++i)
      strings.emplace_back(&texts[i * length], strnlen(&texts[i * length], length));
  }
  return strings;
}

// At any depth. Soft and external links may lead nowhere.
std::vector<std::string> link_paths(hid_t file, bool with_soft_links) {
  std::pair<std::vector<std::string>, bool> search{{}, with_soft_links};
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* state) -> herr_t {
    auto& [found, takes_all] = *static_cast<decltype(search)*>(state);
    if (takes_all || link->type == H5L_TYPE_HARD) found.emplace_back(name);
    return 0;
  };
  check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &search));
  return search.first;
}

// The number of dimensions, if the object is a dataset of numbers.
std::optional<std::size_t> numeric_rank(hid_t file, const std::string& path) {
  const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
  if (H5Iget_type(object) != H5I_DATASET) return std::nullopt;
  const H5T_class_t type = H5Tget_class(Handle(H5Dget_type(object)));
  return type == H5T_INTEGER || type == H5T_FLOAT ? std::optional(hdf5::shape_of(object).size()) : std::nullopt;
}

// Without those that HDF5, netCDF and LabelledWriter add for their own use.
std::vector<std::string> attribute_names(hid_t file, const std::string& owner) {
  std::set<std::string> found;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<decltype(found)*>(list)->emplace(name);
    return 0;
  };
  check(H5Aiterate_by_name(file, owner.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &found, H5P_DEFAULT));
  for (const char* name : {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Dimid", "_Netcdf4Coordinates",
                           "_NCProperties", hdf5::kind_attribute.c_str()}) {
    found.erase(name);
  }
  return {found.begin(), found.end()};
}

// The name of a filter that the dataset needs and this HDF5 lacks, if there is one.
std::optional<std::string> missing_filter(hid_t dataset) {
  const Handle properties(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) return name[0] != '\0' ? name.data() : std::to_string(filter);
  }
  return std::nullopt;
}

}  // namespace

bool is_hdf5_file(const std::filesystem::path& file) {
  const Handle access = hdf5::file_access();
#if H5_VERSION_GE(1, 12, 0)
  return H5Fis_accessible(file.c_str(), access) > 0;
#else
  return H5Fis_hdf5(file.c_str()) > 0;
#endif
}

struct LabelledReader::File {
  struct Variable {
    Handle dataset;
    Handle type;
    std::vector<hsize_t> shape;
    hsize_t size = 0;
    haddr_t offset = HADDR_UNDEF;
    hid_t known_type = H5I_INVALID_HID;  // a native type that was found equal to `type`

    bool is_plain_array_of(hid_t wanted) {
      if (wanted != known_type && check(H5Tequal(type, wanted)) > 0) known_type = wanted;
      return wanted == known_type && offset != HADDR_UNDEF;
    }
  };

  explicit File(const std::filesystem::path& file)
      : path(file), handle(open_for_reading(file)), bytes(descriptor_of(handle), file) {}

  std::filesystem::path path;
  Handle handle;
  RawFile bytes;  // the very file that HDF5 has open, even if an extension replaces it meanwhile
  std::map<std::string, Variable> variables;

  // Runs some HDF5 calls, and words their failure.
  template <class Action>
  auto attempt(const std::string& name, const Action& action) {
    try {
      return action();
    } catch (const hdf5::Failure& failure) {
      const auto opened = variables.find(name);
      if (const auto filter = opened != variables.end() ? missing_filter(opened->second.dataset) : std::nullopt) {
        throw InputError(
            fmt::format("{}: {} is packed with the filter {}, which this HDF5 library lacks; save it with "
                        "gzip or no compression, or name the folder of that filter's plug-in in HDF5_PLUGIN_PATH",
                        path.string(), name, *filter));
      }
      throw InputError(fmt::format("{} seems damaged: cannot read {} ({})", path.string(), name, failure.what()));
    }
  }

  Variable& variable(const std::string& name) {
    if (const auto found = variables.find(name); found != variables.end()) return found->second;
    return variables[name] = attempt(name, [&] { return open_variable(name); });
  }

  Variable open_variable(const std::string& name) const {
    // h5repack makes chunks of many megabytes. One that does not fit the cache is unpacked for every read.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 10'007, 64 << 20, H5D_CHUNK_CACHE_W0_DEFAULT));
    Variable opened;
    opened.dataset = Handle(H5Dopen2(handle, name.c_str(), access));
    opened.type = Handle(H5Dget_type(opened.dataset));
    opened.shape = hdf5::shape_of(opened.dataset);
    opened.size = std::accumulate(opened.shape.begin(), opened.shape.end(), hsize_t{1}, std::multiplies());
    // Any link on the way may lead to another file, where an offset means nothing to us.
    if (file_name_of(opened.dataset) == file_name_of(handle) && H5Dget_storage_size(opened.dataset) > 0)
      opened.offset = H5Dget_offset(opened.dataset);
    return opened;
  }

  // The attribute, if it exists and holds one value.
  std::optional<Handle> single_attribute(const std::string& owner, const std::string& name) const {
    if (check(H5Aexists_by_name(handle, owner.c_str(), name.c_str(), H5P_DEFAULT)) == 0) return std::nullopt;
    Handle attribute(H5Aopen_by_name(handle, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) return std::nullopt;
    return attribute;
  }
};

LabelledReader::LabelledReader(const std::filesystem::path& file) : file_(std::make_unique<File>(file)) {}

LabelledReader::~LabelledReader() = default;

std::string LabelledReader::kind() const { return text_attribute(whole_file, hdf5::kind_attribute).value_or(""); }

std::vector<std::string> LabelledReader::additions(const FileKind& kind) const {
  std::vector<std::string> found;
  file_->attempt("its contents", [&] {
    found = link_paths(file_->handle, true);
    std::vector<std::string> owners = link_paths(file_->handle, false);
    owners.emplace_back();
    for (const std::string& owner : owners) {
      for (const std::string& name : attribute_names(file_->handle, whole_file + owner)) {
        found.push_back(fmt::format("{}@{}", owner, name));
      }
    }
  });
  std::set<std::string> ours(kind.others.begin(), kind.others.end());
  for (const std::string& name : kind.described) ours.insert({name, name + "@long_name"});
  std::erase_if(found, [&](const std::string& name) { return ours.contains(name); });
  return found;
}

std::vector<std::string> LabelledReader::numeric_matrices() const {
  return file_->attempt("its contents", [&] {
    std::vector<std::string> found = link_paths(file_->handle, false);
    std::erase_if(found, [&](const std::string& path) { return numeric_rank(file_->handle, path) != 2U; });
    return found;
  });
}

bool LabelledReader::holds_numbers(const std::string& variable) const {
  return contains(variable) && file_->attempt(variable, [&] { return numeric_rank(file_->handle, variable); });
}

bool LabelledReader::contains(const std::string& variable) const {
  return H5Lexists(file_->handle, variable.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::int64_t> LabelledReader::shape(const std::string& variable) const {
  const std::vector<hsize_t>& extents = file_->variable(variable).shape;
  return {extents.begin(), extents.end()};
}

template <Element T>
void LabelledReader::read(const std::string& variable, std::span<T> slab, std::int64_t first) const {
  File::Variable& source = file_->variable(variable);
  file_->attempt(variable, [&] {
    // Besides being slower, HDF5 would serve values from a cache that a running writer has made stale.
    if (source.is_plain_array_of(hdf5::native_type<T>()) && first >= 0 && first + slab.size() <= source.size) {
      file_->bytes.read(std::as_writable_bytes(slab), source.offset + first * sizeof(T));
      return;
    }
    hdf5::transfer_slab(source.shape, first, slab.size(), [&](hid_t memory_space, hid_t file_space, hsize_t done) {
      return H5Dread(source.dataset, hdf5::native_type<T>(), memory_space, file_space, H5P_DEFAULT, &slab[done]);
    });
  });
}

template <Element T>
std::vector<T> LabelledReader::read_all(const std::string& variable) const {
  std::vector<T> values(file_->variable(variable).size);
  read<T>(variable, values);
  return values;
}

std::vector<std::string> LabelledReader::read_strings(const std::string& variable) const {
  const File::Variable& source = file_->variable(variable);
  if (H5Tget_class(source.type) != H5T_STRING) {
    throw InputError(fmt::format("{}: {} does not hold text", file_->path.string(), variable));
  }
  return file_->attempt(variable, [&] {
    return decode_strings(source.type, source.size, [&](hid_t type, void* buffer) {
      return H5Dread(source.dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    });
  });
}

std::optional<std::string> LabelledReader::text_attribute(const std::string& variable, const std::string& name) const {
  return file_->attempt(name, [&]() -> std::optional<std::string> {
    const std::optional<Handle> attribute = file_->single_attribute(variable, name);
    if (!attribute) return std::nullopt;
    const Handle stored(H5Aget_type(*attribute));
    if (H5Tget_class(stored) != H5T_STRING) return std::nullopt;
    return decode_strings(stored, 1, [&](hid_t type, void* buffer) { return H5Aread(*attribute, type, buffer); })[0];
  });
}

std::optional<double> LabelledReader::number_attribute(const std::string& variable, const std::string& name) const {
  return file_->attempt(name, [&]() -> std::optional<double> {
    const std::optional<Handle> attribute = file_->single_attribute(variable, name);
    double value = 0;
    if (!attribute || H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0) return std::nullopt;
    return value;
  });
}

template <Element T>
std::optional<std::int64_t> LabelledReader::offset(const std::string& variable) const {
  File::Variable& source = file_->variable(variable);
  if (!source.is_plain_array_of(hdf5::native_type<T>())) return std::nullopt;
  return source.offset;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ICASWEEP_INSTANTIATE_READER(T)                                                      \
  template void LabelledReader::read(const std::string&, std::span<T>, std::int64_t) const; \
  template std::vector<T> LabelledReader::read_all(const std::string&) const;               \
  template std::optional<std::int64_t> LabelledReader::offset<T>(const std::string&) const;
// NOLINTEND(bugprone-macro-parentheses)
ICASWEEP_INSTANTIATE_READER(char)
ICASWEEP_INSTANTIATE_READER(std::uint8_t)
ICASWEEP_INSTANTIATE_READER(std::int64_t)
ICASWEEP_INSTANTIATE_READER(float)
ICASWEEP_INSTANTIATE_READER(double)

}  // namespace icasweep
