#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

#include <cstring>
#include <limits>
#include <map>
#include <numeric>

#include "experiments/storage/hdf5.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

using hdf5::check;
using hdf5::Handle;

// netCDF lists things in the order of their creation, if that is tracked. Tracking also allows large attributes.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(properties, false));
  if (kind != H5P_DATASET_CREATE) {
    check(H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  }
  return properties;
}

template <Element T>
Handle storage_properties() {
  Handle properties = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  if constexpr (std::floating_point<T>) {
    const T blank = std::numeric_limits<T>::quiet_NaN();
    check(H5Pset_fill_value(properties, hdf5::native_type<T>(), &blank));
  }
  return properties;
}

void write_attribute(hid_t owner, const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                     const void* data) {
  if (check(H5Aexists(owner, name.c_str())) > 0) check(H5Adelete(owner, name.c_str()));
  const Handle attribute(H5Acreate2(owner, name.c_str(), type, hdf5::space_of(shape), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, data));
}

std::string objection_to_replacing(const std::filesystem::path& file, const FileKind& kind) {
  try {
    if (const LabelledReader reader(file); reader.kind() == kind.name) {
      const std::vector<std::string> added = reader.additions(kind);
      return added.empty() ? "" : fmt::format("holds {}, which icasweep did not write", fmt::join(added, ", "));
    }
  } catch (const InputError&) {  // not even HDF5
  }
  return fmt::format("is not a {} file", kind.name);
}

}  // namespace

struct LabelledWriter::File {
  struct Variable {
    Handle dataset;
    std::vector<hsize_t> shape;
  };

  explicit File(OutputFile target) : output(std::move(target)) {}

  OutputFile output;
  Handle handle;
  std::map<std::string, Variable> variables;

  // Runs some HDF5 calls, and words their failure.
  template <class Action>
  void attempt(const Action& action) {
    errno = 0;
    try {
      action();
    } catch (const hdf5::Failure& failure) {
      const int code = failure.system_code;
      const bool no_room = code == ENOSPC || code == EDQUOT || code == EFBIG;
      const std::string message =
          fmt::format("cannot write {}: {}", output.path().string(), no_room ? std::strerror(code) : failure.what());
      if (no_room) throw InputError(message + "; free some space, or choose another output");
      throw std::runtime_error(message);
    }
  }

  hid_t create(const std::string& name, hid_t type, const std::vector<hsize_t>& shape, hid_t properties) {
    if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
      const std::string group = name.substr(0, slash);
      if (check(H5Lexists(handle, group.c_str(), H5P_DEFAULT)) == 0) {
        const Handle created(
            H5Gcreate2(handle, group.c_str(), H5P_DEFAULT, creation_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
      }
    }
    Handle dataset(H5Dcreate2(handle, name.c_str(), type, hdf5::space_of(shape), H5P_DEFAULT, properties, H5P_DEFAULT));
    return (variables[name] = {std::move(dataset), shape}).dataset;
  }

  void create_scale(const std::string& name, hid_t type, hsize_t size, hid_t properties, const std::string& label) {
    check(H5DSset_scale(create(name, type, {size}, properties), label.c_str()));
  }

  void create_along(const std::string& name, hid_t type, const Dimensions& dimensions, hid_t properties) {
    std::vector<hsize_t> shape;
    shape.reserve(dimensions.size());
    for (const std::string& dimension : dimensions) shape.push_back(variables.at(dimension).shape.at(0));
    const hid_t dataset = create(name, type, shape, properties);
    for (unsigned axis = 0; axis < dimensions.size(); ++axis) {
      check(H5DSattach_scale(dataset, variables.at(dimensions[axis]).dataset, axis));
    }
  }

  void write_strings(const std::string& name, const std::vector<std::string>& values) {
    const Variable& variable = variables.at(name);
    if (values.size() != variable.shape[0]) throw std::out_of_range(name + " does not fit its dimension");
    std::vector<const char*> texts;
    texts.reserve(values.size());
    for (const std::string& value : values) texts.push_back(value.c_str());
    check(H5Dwrite(variable.dataset, hdf5::text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(texts.data())));
  }
};

LabelledWriter::LabelledWriter(const std::filesystem::path& file, const FileKind& kind, const Permissions& permissions)
    : LabelledWriter(OutputFile(file, permissions, [&](const auto& old) { return objection_to_replacing(old, kind); }),
                     kind.name) {}

LabelledWriter::LabelledWriter(OutputFile output, const std::string& kind)
    : file_(std::make_unique<File>(std::move(output))) {
  file_->attempt([&] {
    const Handle access = hdf5::file_access();
    // Later formats mark a file as open, which locks readers out after a kill, and older readers refuse them.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    file_->handle =
        Handle(H5Fcreate(file_->output.draft().c_str(), H5F_ACC_TRUNC, creation_properties(H5P_FILE_CREATE), access));
  });
  set_attribute(whole_file, hdf5::kind_attribute, kind);
}

LabelledWriter::~LabelledWriter() = default;

void LabelledWriter::add_dimension(const std::string& name, std::int64_t size) {
  // netCDF knows a dimension without a coordinate by this very text. The dataset is never allocated.
  const std::string label = fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", size);
  file_->attempt(
      [&] { file_->create_scale(name, H5T_NATIVE_FLOAT, size, creation_properties(H5P_DATASET_CREATE), label); });
}

void LabelledWriter::add_index(const std::string& name, std::int64_t size) {
  file_->attempt([&] { file_->create_scale(name, H5T_NATIVE_INT64, size, storage_properties<std::int64_t>(), name); });
  constexpr std::int64_t slab_length = 1 << 17;
  std::vector<std::int64_t> slab;
  for (std::int64_t first = 0; first < size; first += slab_length) {
    slab.resize(std::min(slab_length, size - first));
    std::iota(slab.begin(), slab.end(), first);
    write<std::int64_t>(name, slab, first);
  }
}

template <Element T>
void LabelledWriter::add_coordinate(const std::string& name, const std::vector<T>& values) {
  file_->attempt(
      [&] { file_->create_scale(name, hdf5::native_type<T>(), values.size(), storage_properties<T>(), name); });
  write<T>(name, values);
}

void LabelledWriter::add_coordinate(const std::string& name, const std::vector<std::string>& labels) {
  file_->attempt([&] {
    file_->create_scale(name, hdf5::text_type(), labels.size(), creation_properties(H5P_DATASET_CREATE), name);
    file_->write_strings(name, labels);
  });
}

template <Element T>
void LabelledWriter::add_variable(const std::string& name, const Dimensions& dimensions, const std::string& long_name) {
  file_->attempt([&] { file_->create_along(name, hdf5::native_type<T>(), dimensions, storage_properties<T>()); });
  if (!long_name.empty()) set_attribute(name, "long_name", long_name);
}

void LabelledWriter::add_values(const std::string& name, const Dimensions& dimensions,
                                const std::vector<std::string>& values) {
  file_->attempt([&] {
    file_->create_along(name, hdf5::text_type(), dimensions, creation_properties(H5P_DATASET_CREATE));
    file_->write_strings(name, values);
  });
}

template <Element T>
void LabelledWriter::write(const std::string& variable, std::span<const T> slab, std::int64_t first) {
  const File::Variable& target = file_->variables.at(variable);
  file_->attempt([&] {
    hdf5::transfer_slab(target.shape, first, slab.size(), [&](hid_t memory_space, hid_t file_space, hsize_t done) {
      return H5Dwrite(target.dataset, hdf5::native_type<T>(), memory_space, file_space, H5P_DEFAULT, &slab[done]);
    });
  });
}

void LabelledWriter::set_attribute(const std::string& variable, const std::string& name, const Attribute& value) {
  const hid_t owner = variable == whole_file ? file_->handle : file_->variables.at(variable).dataset;
  const auto write_value = [&]<class T>(const T& content) {
    if constexpr (std::same_as<T, std::string>) {
      const char* text = content.c_str();
      write_attribute(owner, name, hdf5::text_type(), {}, static_cast<const void*>(&text));
    } else if constexpr (std::same_as<T, std::vector<std::uint8_t>>) {
      write_attribute(owner, name, H5T_NATIVE_UINT8, {content.size()}, content.data());
    } else if constexpr (std::same_as<T, std::uint64_t>) {
      write_attribute(owner, name, H5T_NATIVE_UINT64, {}, &content);
    } else {
      write_attribute(owner, name, hdf5::native_type<T>(), {}, &content);
    }
  };
  file_->attempt([&] { std::visit(write_value, value); });
}

void LabelledWriter::publish() {
  file_->attempt([&] {
    // Closing a dataset writes what HDF5 has cached of it, which can fail.
    for (auto& [name, variable] : file_->variables) check(H5Dclose(variable.dataset.release()));
    check(H5Fclose(file_->handle.release()));
  });
  file_->output.publish();
  file_.reset();
}

#define ICASWEEP_INSTANTIATE_WRITER(T)                                                                      \
  template void LabelledWriter::add_coordinate(const std::string&, const std::vector<T>&);                  \
  template void LabelledWriter::add_variable<T>(const std::string&, const Dimensions&, const std::string&); \
  template void LabelledWriter::write(const std::string&, std::span<const T>, std::int64_t);
ICASWEEP_INSTANTIATE_WRITER(char)
ICASWEEP_INSTANTIATE_WRITER(std::uint8_t)
ICASWEEP_INSTANTIATE_WRITER(std::int64_t)
ICASWEEP_INSTANTIATE_WRITER(float)
ICASWEEP_INSTANTIATE_WRITER(double)

}  // namespace icasweep
