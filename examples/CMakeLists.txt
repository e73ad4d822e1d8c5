# Each source file is a program. Each program, and a check of each config, is also a test.
set(tutorial_arguments ${CMAKE_CURRENT_SOURCE_DIR}/tickets.csv tickets.agent)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  lapsrl_add_program(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  add_test(NAME examples/${name}.cpp COMMAND example_${name} ${${name}_arguments})
endforeach()

file(GLOB configs CONFIGURE_DEPENDS *.yaml study/*.yaml)
foreach(config IN LISTS configs)
  cmake_path(GET config FILENAME name)
  add_test(NAME examples/${name} COMMAND lapsrl_cli check ${config})
endforeach()

# A project of its own, which tests/package builds against an installed copy. It is declared here
# for the linter and for editors.
add_subdirectory(extension EXCLUDE_FROM_ALL)
lapsrl_configure_target(shop)
