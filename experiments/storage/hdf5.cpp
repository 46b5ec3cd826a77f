#include "experiments/storage/hdf5.hpp"

#include <algorithm>
#include <cerrno>

namespace icasweep::hdf5 {

void throw_failure() {
  const int system_code = errno;
  std::pair<std::string, hid_t> innermost{"HDF5 failed", H5I_INVALID_HID};
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth == 0) *static_cast<decltype(innermost)*>(kept) = {error->desc, error->min_num};
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &innermost);
  throw Failure(innermost.first, innermost.second, system_code);
}

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // With nothing to log, this is the default driver under another name. HDF5 would share one open file, its cache and
  // its mode, with h5py or netCDF4 in the same process if the drivers were the same.
  check(H5Pset_fapl_log(access, nullptr, 0, 0));
  // WriterLock keeps writers apart. HDF5's own lock would let an open notebook stop a run.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle space_of(const std::vector<hsize_t>& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR) : H5Screate_simple(shape.size(), shape.data(), nullptr));
}

std::vector<hsize_t> shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

void transfer_slab(const std::vector<hsize_t>& shape, hsize_t first, hsize_t count, const BoxTransfer& transfer) {
  const std::size_t rank = shape.size();
  std::vector<hsize_t> strides(rank + 1, 1);  // strides[axis + 1] elements make one step along the axis
  for (std::size_t axis = rank; axis-- > 0;) strides[axis] = strides[axis + 1] * shape[axis];
  if (first > strides[0] || count > strides[0] - first) throw std::out_of_range("a slab lies outside its variable");
  if (count == 0) return;
  if (count == strides[0]) {
    check(transfer(H5S_ALL, H5S_ALL, 0));
    return;
  }

  const Handle file_space = space_of(shape);
  std::vector<hsize_t> start(rank);
  for (hsize_t done = 0; done < count;) {
    const hsize_t position = first + done;
    for (std::size_t axis = 0; axis < rank; ++axis) start[axis] = position / strides[axis + 1] % shape[axis];
    // Step along the outermost axis that has a whole step starting here.
    std::vector<hsize_t> box = shape;
    std::size_t outer = 0;
    while (position % strides[outer + 1] != 0 || count - done < strides[outer + 1]) box[outer++] = 1;
    box[outer] = std::min(shape[outer] - start[outer], (count - done) / strides[outer + 1]);
    check(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start.data(), nullptr, box.data(), nullptr));
    check(transfer(space_of(box), file_space, done));
    done += box[outer] * strides[outer + 1];
  }
}

}  // namespace icasweep::hdf5

void icasweep::skip_hdf5_exit_handler() { H5dont_atexit(); }
