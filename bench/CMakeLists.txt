# Each source file is a benchmark that prints its own table.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  lapsrl_add_program(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(bench_${name} PRIVATE LAPSRL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(bench_${name} PRIVATE fmt::fmt Boost::headers)
endforeach()

lapsrl_mark_kernels(peak.cpp)
target_link_libraries(bench_peak PRIVATE hwy::hwy)
