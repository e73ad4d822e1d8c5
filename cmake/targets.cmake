# Settings for the project's own targets. None of them reaches a user's targets.

function(lapsrl_configure_target target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # Options structs are meant to be initialised in part.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
                                             -Wno-missing-field-initializers -fno-math-errno)
    if(LAPSRL_WARNINGS_AS_ERRORS)
      target_compile_options(${target} PRIVATE -Werror)
    endif()
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    # By default it spends a tenth of its time on freeing memory, to save a third of it.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1000000)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      # GCC 12 reports an overlap in `"literal" + std::string` where there is none.
      target_compile_options(${target} PRIVATE -Wno-restrict)
    elseif(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
      # GCC 15 reports that `optional::emplace` destroys a value that is not there.
      target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
    endif()
  endif()
endfunction()

# Adds sources to a target as one translation unit, since most of a file's time goes into templates
# that its neighbours instantiate too. So no two of them may define one private name. LEVEL replaces
# a release's -O3. This is not CMake's UNITY_BUILD, which has one set of flags for a whole target.
function(lapsrl_add_unit target name)
  cmake_parse_arguments(PARSE_ARGV 2 unit "" LEVEL SOURCES)
  if(LAPSRL_UNITY_BUILD AND unit_SOURCES)
    list(TRANSFORM unit_SOURCES REPLACE ".+"
         "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"  // NOLINT(bugprone-suspicious-include)\n")
    string(JOIN "" content ${unit_SOURCES})
    set(unit_SOURCES ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
    file(CONFIGURE OUTPUT ${unit_SOURCES} CONTENT "@content@" @ONLY)
  endif()
  target_sources(${target} PRIVATE ${unit_SOURCES})
  if(unit_LEVEL AND unit_SOURCES)
    set_source_files_properties(${unit_SOURCES} PROPERTIES
                                COMPILE_OPTIONS $<$<CONFIG:Release>:${unit_LEVEL}>)
  endif()
endfunction()

# For sources that Highway compiles once for each instruction set. They hold vectors in arrays, which
# takes a fixed length, so Arm processors use NEON. SSSE3 would serve only processors from before 2009.
function(lapsrl_mark_kernels)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
endfunction()

function(lapsrl_add_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE lapsrl::lapsrl)
  lapsrl_configure_target(${target})
endfunction()
