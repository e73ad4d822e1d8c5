cmake_minimum_required(VERSION 3.25)

set(version 0.1.0)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(lapsrl VERSION ${version} LANGUAGES CXX
          DESCRIPTION "Posterior-sampling reinforcement learning with Langevin samplers")
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # CMake would give a VERSION stated here to an enclosing project that has none.
  project(lapsrl LANGUAGES CXX)
  set(PROJECT_VERSION ${version})
endif()

include(CMakeDependentOption)
option(LAPSRL_BUILD_CLI "Build the program and run_cli(), which need CLI11" ON)
cmake_dependent_option(LAPSRL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       LAPSRL_BUILD_CLI OFF)
cmake_dependent_option(LAPSRL_BUILD_EXAMPLES "Build the examples and benchmarks"
                       ${PROJECT_IS_TOP_LEVEL} LAPSRL_BUILD_CLI OFF)
option(LAPSRL_BUILD_FUZZERS "Link the fuzzers, which needs the flags of the preset sanitize" OFF)
cmake_dependent_option(LAPSRL_BUILD_PYTHON "Build the Python module, as pip does" OFF
                       LAPSRL_BUILD_CLI OFF)
option(LAPSRL_INSTALL "Add rules to install the library and the program" ${PROJECT_IS_TOP_LEVEL})
option(LAPSRL_UNITY_BUILD "Compile the sources of a folder together, which is several times as fast" ON)
option(LAPSRL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(LAPSRL_EIGEN_ALIGN_BYTES 64 CACHE STRING
    "Eigen's alignment: 64 suits any -march, and 16 suits other code built with Eigen's defaults")
if(NOT LAPSRL_EIGEN_ALIGN_BYTES MATCHES "^(16|32|64)$")
  message(FATAL_ERROR "LAPSRL_EIGEN_ALIGN_BYTES is ${LAPSRL_EIGEN_ALIGN_BYTES}, not 16, 32 or 64")
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/layout.cmake)
if(NOT LAPSRL_BUILD_CLI)
  list(REMOVE_ITEM LAPSRL_FOLDERS cli)
endif()

add_library(lapsrl)
add_library(lapsrl::lapsrl ALIAS lapsrl)
set(include_dir ${PROJECT_BINARY_DIR}/include)
configure_file(cmake/build_config.hpp.in ${include_dir}/lapsrl/build_config.hpp)
include(cmake/build_identity.cmake)
foreach(folder IN LISTS LAPSRL_FOLDERS)
  # The link makes <lapsrl/FOLDER/...> the same include in the build tree as once installed.
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_dir}/lapsrl/${folder} SYMBOLIC)
endforeach()
lapsrl_installed_headers(headers)
# An edit to one of them can change the list.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
list(APPEND headers build_config.hpp build_identity.hpp)
list(TRANSFORM headers PREPEND ${include_dir}/lapsrl/)
target_sources(lapsrl PUBLIC FILE_SET HEADERS BASE_DIRS ${include_dir} FILES ${headers})

include(cmake/units.cmake)

lapsrl_configure_target(lapsrl)
target_compile_features(lapsrl PUBLIC cxx_std_20)
# See core/linalg.hpp.
target_compile_definitions(lapsrl PUBLIC EIGEN_MAX_ALIGN_BYTES=${LAPSRL_EIGEN_ALIGN_BYTES})
target_compile_definitions(lapsrl PRIVATE LAPSRL_VERSION="${PROJECT_VERSION}")
if(Iconv_IS_BUILT_IN)
  # Keeps to the C library's functions, even if GNU libiconv's header lies beside another library's.
  target_compile_definitions(lapsrl PRIVATE LIBICONV_PLUG)
else()
  target_include_directories(lapsrl SYSTEM PRIVATE ${Iconv_INCLUDE_DIR})
endif()
target_link_libraries(lapsrl
  PUBLIC Eigen3::Eigen
  PRIVATE fmt::fmt hwy::hwy ${LAPSRL_YAML_TARGET} Threads::Threads ${CMAKE_DL_LIBS}
          ${LAPSRL_SQLITE_TARGET} ${LAPSRL_ICONV_LIBRARY}
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:xxHash::xxhash>
          $<BUILD_INTERFACE:nanoflann::nanoflann>)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" abi_version ${PROJECT_VERSION})
set_target_properties(lapsrl PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                        SOVERSION ${abi_version})

if(LAPSRL_BUILD_CLI)
  target_link_libraries(lapsrl PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
  lapsrl_add_program(lapsrl_cli cli/main.cpp)
  set_target_properties(lapsrl_cli PROPERTIES OUTPUT_NAME lapsrl)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/embedded.cmake)
endif()
if(LAPSRL_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
  endif()
endif()

if(LAPSRL_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(LAPSRL_BUILD_TESTS)
  enable_testing()
endif()
if(LAPSRL_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(LAPSRL_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(fuzz)
endif()
