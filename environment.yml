# All that the build and the tests need, without root:
#   conda env create --file environment.yml && conda activate lapsrl
name: lapsrl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - make
  - pkg-config
  - eigen>=3.4
  - libboost-headers>=1.74
  - yaml-cpp>=0.7
  - fmt>=9
  - cli11>=2
  - libhwy>=1.0
  - xxhash>=0.8
  - nanoflann>=1.4.2
  - libsqlite>=3.31
  - doctest
