# What the portable build is made with. Its libraries are shipped, so their versions are fixed.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sysroot_linux-64=2.28
  - gxx=13
  - binutils
  - cmake
  - meson
  - ninja
  - patchelf
  - pkg-config
  # Only for its headers.
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cli11=2.7
  - fmt=12.2
  - hdf5=1.14.6=nompi*
  - howardhinnant_date=3.0.4
  - libarchive=3.8=lgpl* # The other variant brings LZO, which is under the GPL.
  - liblzf=3.6
  - libseccomp=2.6
  - libutf8proc=2.11
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - tzdata
  - xxhash=0.8
  - yaml-cpp=0.8
  - zlib=1.3 # HDF5 names it to the linker.
  # HDF5 and libarchive load these two. Other builds of them bring ICU, which would double the wheel.
  - libcurl=8.17
  - libxml2-16=2.15.3=hf2a90c1_0
