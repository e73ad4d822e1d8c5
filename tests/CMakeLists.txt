file(GLOB support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.cpp)
list(REMOVE_ITEM support support/main.cpp)
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
set(LAPSRL_TEST_SUITES "." CACHE STRING "A regular expression for the test files to build")
list(FILTER suites INCLUDE REGEX "${LAPSRL_TEST_SUITES}")

lapsrl_add_program(lapsrl_tests support/main.cpp)
# The time goes into compiling the tests, and into running the library.
lapsrl_add_unit(lapsrl_tests support SOURCES ${support} LEVEL -O1)
list(TRANSFORM suites REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  set(sources ${suites})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  lapsrl_add_unit(lapsrl_tests ${folder} SOURCES ${sources} LEVEL -O1)
endforeach()
target_include_directories(lapsrl_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lapsrl_tests PRIVATE doctest::doctest fmt::fmt hwy::hwy Boost::headers)
target_compile_definitions(lapsrl_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  LAPSRL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LAPSRL_PROGRAM="$<TARGET_FILE:lapsrl_cli>"
  LAPSRL_TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O0>)
add_dependencies(lapsrl_tests lapsrl_cli)

if(cli/plugin_test.cpp IN_LIST suites)
  foreach(name IN ITEMS probe debug_mode unrelated)
    add_library(${name} MODULE cli/plugins/${name}.cpp)
    target_link_libraries(${name} PRIVATE lapsrl::lapsrl)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE -O0)
    lapsrl_configure_target(${name})
    add_dependencies(lapsrl_tests ${name})
  endforeach()
  target_compile_definitions(debug_mode PRIVATE _GLIBCXX_DEBUG)
endif()

foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND lapsrl_tests --source-file=*tests/${suite})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
if(TEST agents/allocation_test.cpp)
  # It has no case to run where allocations cannot be counted.
  set_tests_properties(agents/allocation_test.cpp PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
endif()

add_test(NAME structure COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/structure.cmake)

set(package_tests embedded missing)
if(LAPSRL_INSTALL)
  list(APPEND package_tests installed)
endif()
list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
foreach(name IN LISTS package_tests)
  add_test(NAME package/${name}
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
                   -DPREFIXES=${prefixes} -DNAME=${name}
                   -DEIGEN=$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/run.cmake)
endforeach()
# Declared for the linter and for editors.
lapsrl_add_program(package_native package/installed/native.cpp)
set_target_properties(package_native PROPERTIES EXCLUDE_FROM_ALL ON)

add_test(NAME docs/generated
         COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:lapsrl_cli>
                 -DDOCS=${PROJECT_SOURCE_DIR}/docs
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cli/reference_test.cmake)
add_test(NAME released_options
         COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:lapsrl_cli>
                 -DRELEASED=${CMAKE_CURRENT_SOURCE_DIR}/data/released_options.txt
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cli/released_test.cmake)
