# All that is needed to build, run and test icasweep without root. See docs/install.md.
name: icasweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - make
  - ninja
  - cli11
  - d3 =5
  - eigen
  - fmt
  - hdf5
  - libboost-devel
  - libboost-mpi
  - libhwy
  - libsndfile
  - muparser
  - nlohmann_json
  - openmpi
  # For the tests, and for reading results in Python.
  - catch2
  - h5netcdf
  - h5py
  - jsonschema
  - netcdf4
  - pytest
  - python
  - scipy
  - scikit-learn
  - python-picard
  - xarray
