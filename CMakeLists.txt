cmake_minimum_required(VERSION 3.25)
project(lapsrl VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Posterior-sampling reinforcement learning with Langevin samplers")

option(LAPSRL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LAPSRL_BUILD_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LAPSRL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED) # Used as a header alone.
# yaml-cpp gained its namespace in 0.8.
set(LAPSRL_YAML_TARGET $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

set(LAPSRL_FOLDERS core planners samplers envs models agents experiment cli)

add_library(lapsrl)
add_library(lapsrl::lapsrl ALIAS lapsrl)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/lapsrl)
foreach(folder IN LISTS LAPSRL_FOLDERS)
  # The link makes <lapsrl/FOLDER/...> the same include in the build tree as once installed.
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/include/lapsrl/${folder}
       SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
  target_sources(lapsrl PRIVATE ${sources})
  # Code that runs once, at the start, is not worth the optimiser's time.
  list(FILTER sources INCLUDE REGEX "/(cli|experiment/builtin)/[^/]*$")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endforeach()

file(GLOB kernels CONFIGURE_DEPENDS core/kernels/*.cpp)
lapsrl_mark_kernels(${kernels})

lapsrl_configure_target(lapsrl)
lapsrl_precompile(lapsrl)
target_compile_features(lapsrl PUBLIC cxx_std_20)
target_compile_definitions(lapsrl PUBLIC EIGEN_MAX_ALIGN_BYTES=64) # See core/linalg.hpp.
set_source_files_properties(core/version.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS LAPSRL_VERSION="${PROJECT_VERSION}")
target_include_directories(lapsrl PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(lapsrl SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lapsrl
  PUBLIC Eigen3::Eigen
  PRIVATE fmt::fmt hwy::hwy ${LAPSRL_YAML_TARGET} Threads::Threads ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:CLI11::CLI11>)
set_target_properties(lapsrl PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

lapsrl_add_program(lapsrl_cli cli/main.cpp)
set_target_properties(lapsrl_cli PROPERTIES OUTPUT_NAME lapsrl)

include(cmake/install.cmake)

if(LAPSRL_BUILD_TESTS)
  enable_testing()
endif()
if(LAPSRL_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(LAPSRL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
