# The whole toolchain, with no root. docs/install.md has the commands.
name: kgrade
channels:
  - conda-forge
  - nodefaults
dependencies:
  # 12.9 compiles for more cards, and runs under more drivers. 13.0 works too.
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cccl
  - gxx=13
  - binutils
  - cmake # Meson finds toml++ and date through it.
  - meson
  - ninja
  - pkg-config
  - cli11
  - doctest
  - fmt
  - hdf5
  - howardhinnant_date
  - libarchive
  - liblzf
  - libseccomp
  - libutf8proc
  - nlohmann_json
  - tomlplusplus
  - tzdata
  - xxhash
  - yaml-cpp
  - zlib # HDF5 names it to the linker.
