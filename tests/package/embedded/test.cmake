# Configures a user's project with and without lapsrl in it, and compares them. The library is not
# compiled again.
unset(ENV{CMAKE_BUILD_TYPE})
unset(ENV{CXXFLAGS})

macro(configure_user folder)
  set(build ${scratch}/${folder})
  run(PASS ${configure} -S ${CMAKE_CURRENT_LIST_DIR} -B ${build} ${ARGN})
endmacro()

# Sets `result` to the command that compiles a file in the project last configured.
function(command_for file result)
  file(READ ${build}/compile_commands.json commands)
  string(REGEX MATCH "\"command\": [^\n]*/${file}[^\n]*\"" command "${commands}")
  string(JSON command GET "{${command}}" command)
  set(${result} "${command}" PARENT_SCOPE)
endfunction()

# Sets `result` to a file's flags, less the folders of headers.
function(flags_for file result)
  command_for(${file} command)
  separate_arguments(flags UNIX_COMMAND "${command}")
  list(FILTER flags INCLUDE REGEX "^-")
  list(FILTER flags EXCLUDE REGEX "^-(I|isystem)")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `result` to the cache, less what is named after lapsrl or records a search for a library.
function(read_cache result)
  file(READ ${build}/CMakeCache.txt cache)
  string(REPLACE "${build}" "BUILD" cache "${cache}")
  string(REGEX MATCHALL "\n[A-Za-z][^\n;]*" cache "${cache}")
  list(FILTER cache EXCLUDE REGEX "^\n(LAPSRL_|lapsrl_|FETCHCONTENT_|FIND_PACKAGE_|Iconv_|SQLite3_|HOW:)")
  list(FILTER cache EXCLUDE REGEX "^\n((fmt|yaml-cpp|hwy|CLI11)_DIR|CMAKE_NUMBER_OF_MAKEFILES):")
  list(FILTER cache EXCLUDE REGEX "^\n[A-Z_]*PTHREAD")
  # FindSQLite3 asks pkg-config, whose module leaves these.
  list(FILTER cache EXCLUDE REGEX "^\n(PKG_CONFIG_|(pkgcfg_lib_)?PC_SQLite3_|prefix_result:)")
  set(${result} "${cache}" PARENT_SCOPE)
endfunction()

function(expect_same what actual expected)
  set(added ${actual})
  list(REMOVE_ITEM added ${expected})
  list(REMOVE_ITEM expected ${actual})
  if(added OR expected)
    message(SEND_ERROR "lapsrl changed ${what}. Added: ${added}\nLost: ${expected}")
  endif()
endfunction()

configure_user(alone)
read_cache(plain_cache)
flags_for(apart.cpp plain_flags)

foreach(how IN ITEMS FetchContent add_subdirectory)
  configure_user(${how} -DHOW=${how})
  expect("${printed}" "targets \\[lapsrl;lapsrl_cli\\] folders \\[\\]")
  expect_no("${printed}" "Warning")
  read_cache(cache)
  expect_same("the cache" "${cache}" "${plain_cache}")
  flags_for(apart.cpp flags)
  expect_same("an unrelated target" "${flags}" "${plain_flags}")
  flags_for(agent.cpp flags)
  list(FILTER flags EXCLUDE REGEX "^-D(FMT|HWY|YAML_CPP)_")
  expect_same("its user's flags" "${flags}" "${plain_flags};-DEIGEN_MAX_ALIGN_BYTES=64")

  run(PASS ${CMAKE_CTEST_COMMAND} --test-dir ${build} --show-only)
  expect("${printed}" "Total Tests: 0")
  run(PASS ${CMAKE_COMMAND} --install ${build} --prefix ${build}/prefix)
  file(GLOB made RELATIVE ${build} ${build}/prefix/* ${build}/CPack*)
  expect("${made}" "^$")
endforeach()

# The library is optimised where the user has not chosen, and only there.
flags_for(core/kernels/rows.cpp flags)
expect("${flags}" "-O3")
configure_user(add_subdirectory -DCMAKE_BUILD_TYPE=Debug)
flags_for(core/kernels/rows.cpp flags)
expect_no("${flags}" "-O|NDEBUG")

# The library alone needs no CLI11.
configure_user(add_subdirectory -DLAPSRL_BUILD_CLI=OFF -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON)
expect("${printed}" "targets \\[lapsrl\\]")

# Other code that uses Eigen gets a warning, which each of its two remedies ends.
configure_user(add_subdirectory -DAGENT_LIBRARIES=geometry)
expect("${printed}" "agent can crash: it links lapsrl, and also geometry,")
configure_user(add_subdirectory -DGEOMETRY_DEFINITIONS=EIGEN_MAX_ALIGN_BYTES=64)
expect_no("${printed}" "can crash")
configure_user(add_subdirectory -DGEOMETRY_DEFINITIONS= -DLAPSRL_EIGEN_ALIGN_BYTES=16)
expect_no("${printed}" "can crash")

# Under the second remedy, wider instructions are a compiler's error and not a crash.
command_for(agent.cpp command)
separate_arguments(command UNIX_COMMAND "${command}")
run(PASS ${command} -fsyntax-only)
cmake_host_system_information(RESULT is_x86 QUERY HAS_SSE2)
if(is_x86)
  run(FAIL ${command} -fsyntax-only -mavx)
  expect("${printed}" "Eigen aligns memory differently")
endif()
