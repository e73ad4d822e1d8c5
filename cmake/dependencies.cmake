# Finds the libraries of dependencies.txt, or names all that are missing in one error. A target that
# an enclosing project already has is used as it is.

macro(lapsrl_find_package name target)
  if(TARGET ${target})
    set(${name}_FOUND TRUE)
  else()
    # Without a version, since Eigen 5 refuses a request for 3.4. The version is compared below.
    find_package(${name} QUIET CONFIG)
  endif()
endmacro()

# For a library that is used as headers alone, and is often packaged without files for CMake. It is
# sought first beside Eigen, so that a conda environment is not mixed with the system's headers.
function(lapsrl_find_headers name target header)
  if(NOT TARGET ${target})
    if(TARGET Eigen3::Eigen)
      get_target_property(beside_eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
      list(TRANSFORM beside_eigen REPLACE "/eigen3/?$" "")
    endif()
    string(TOUPPER LAPSRL_${name}_INCLUDE_DIR folder)
    find_path(${folder} ${header} HINTS ${${name}_ROOT} ENV ${name}_ROOT ${beside_eigen}
              PATH_SUFFIXES include DOC "The folder that holds ${header}")
    mark_as_advanced(${folder})
    if(NOT ${folder})
      return()
    endif()
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${folder}})
  endif()
  set(${name}_FOUND TRUE PARENT_SCOPE)
endfunction()

function(lapsrl_require)
  file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dependencies.txt rows REGEX "^[^#]")
  foreach(variable IN ITEMS missing apt conda dnf brew)
    set(${variable} "")
  endforeach()
  foreach(row IN LISTS rows)
    separate_arguments(row UNIX_COMMAND "${row}")
    list(POP_FRONT row name oldest)
    if(NOT name IN_LIST ARGN)
      continue()
    elseif(NOT ${name}_FOUND)
      string(APPEND missing "  ${name} ${oldest} or newer")
    elseif(${name}_VERSION AND ${name}_VERSION VERSION_LESS oldest)
      string(APPEND missing "  ${name} ${oldest} or newer (found ${${name}_VERSION})")
      # So that the next attempt searches again.
      string(TOUPPER LAPSRL_${name}_INCLUDE_DIR folder)
      unset(${folder} CACHE)
      unset(${name}_DIR CACHE)
    else()
      continue()
    endif()
    if(name STREQUAL "CLI11")
      string(APPEND missing ", unless you pass -DLAPSRL_BUILD_CLI=OFF")
    elseif(name STREQUAL "doctest")
      string(APPEND missing ", unless you pass -DLAPSRL_BUILD_TESTS=OFF")
    endif()
    string(APPEND missing "\n")
    foreach(manager IN ITEMS apt conda dnf brew)
      list(POP_FRONT row package)
      string(APPEND ${manager} " ${package}")
    endforeach()
  endforeach()
  if(missing)
    message(FATAL_ERROR "lapsrl needs libraries that were not found:\n${missing}"
            "Install them with one of these. conda needs no root.\n"
            "  sudo apt-get install${apt}\n"
            "  conda install -c conda-forge${conda}\n"
            "  sudo dnf install${dnf}\n"
            "  brew install${brew}\n"
            "If they are installed, add their prefix to the environment's CMAKE_PREFIX_PATH.")
  endif()
endfunction()

# Sets NAME_VERSION from the macros of a header that lapsrl_find_headers() has found. Their numbers,
# joined by spaces, are rewritten by `pattern` and `replacement`.
function(lapsrl_read_version name header macros pattern replacement)
  string(TOUPPER LAPSRL_${name}_INCLUDE_DIR folder)
  if(${folder})
    file(STRINGS ${${folder}}/${header} lines REGEX "^#define ${macros} +[0-9]")
    list(TRANSFORM lines REPLACE "^#define [A-Z_]+ +([0-9a-fA-Fx]+).*" "\\1")
    list(JOIN lines " " numbers)
    string(REGEX REPLACE "^${pattern}$" "${replacement}" version "${numbers}")
    set(${name}_VERSION ${version} PARENT_SCOPE)
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
if(NOT Iconv_IS_BUILT_IN) # As it is in glibc.
  set(LAPSRL_ICONV_LIBRARY ${Iconv_LIBRARY})
endif()
lapsrl_find_package(Eigen3 Eigen3::Eigen)
lapsrl_find_package(fmt fmt::fmt)
lapsrl_find_package(yaml-cpp yaml-cpp::yaml-cpp)
lapsrl_find_package(hwy hwy::hwy)
if(TARGET SQLite3::SQLite3 OR TARGET SQLite::SQLite3)
  set(SQLite3_FOUND TRUE)
else()
  find_package(SQLite3 QUIET) # It has no files of its own for CMake.
endif()
lapsrl_find_headers(Boost Boost::headers boost/version.hpp)
lapsrl_find_headers(xxHash xxHash::xxhash xxhash.h)
lapsrl_find_headers(nanoflann nanoflann::nanoflann nanoflann.hpp)
lapsrl_read_version(Boost boost/version.hpp BOOST_VERSION "(.)0?(..+)(..)" "\\1.\\2")
lapsrl_read_version(xxHash xxhash.h "XXH_VERSION_(MAJOR|MINOR)" "(.+) (.+)" "\\1.\\2")
lapsrl_read_version(nanoflann nanoflann.hpp NANOFLANN_VERSION "0x(.)(.+)(.)" "\\1.\\2.\\3")
if(LAPSRL_BOOST_INCLUDE_DIR)
  target_compile_definitions(Boost::headers INTERFACE BOOST_ALL_NO_LIB) # As Boost's own target has.
endif()
set(required Eigen3 Boost fmt yaml-cpp hwy xxHash nanoflann SQLite3)
if(LAPSRL_BUILD_CLI)
  lapsrl_find_package(CLI11 CLI11::CLI11)
  list(APPEND required CLI11)
endif()
if(LAPSRL_BUILD_TESTS)
  lapsrl_find_package(doctest doctest::doctest)
  list(APPEND required doctest)
endif()
lapsrl_require(${required})

if(TARGET yaml-cpp::yaml-cpp)
  set(LAPSRL_YAML_TARGET yaml-cpp::yaml-cpp)
else()
  set(LAPSRL_YAML_TARGET yaml-cpp) # Its name before 0.8.
endif()
if(TARGET SQLite3::SQLite3)
  set(LAPSRL_SQLITE_TARGET SQLite3::SQLite3)
else()
  set(LAPSRL_SQLITE_TARGET SQLite::SQLite3) # Its name before CMake 4.3.
endif()
