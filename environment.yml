# All that scripts/run and scripts/test need, from conda-forge, for a machine where apt cannot serve.
# They make this environment themselves if they find micromamba, mamba or conda.
name: gclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - cxx-compiler
  - cmake >=3.25
  - ninja

  - bdw-gc
  - cli11
  - esbuild
  - fmt
  - jemalloc
  - libarchive
  - libboost-headers
  - lua =5.4
  - nlohmann_json
  - simdjson
  - tbb-devel
  - vega-cli >=6
  - zlib

  - benchmark
  - gmock
  - gtest
  - openjdk =17
  - parallel
  - rapidcheck
