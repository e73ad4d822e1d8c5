# Nothing installed holds the prefix, so the whole of it may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(library_type lapsrl TYPE)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lapsrl)

# Libraries from outside the system's folders, such as conda's, are still found once installed.
set_target_properties(lapsrl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lapsrl EXPORT lapsrl-targets FILE_SET HEADERS
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(TARGET lapsrl_cli)
  set_target_properties(lapsrl_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(library_type STREQUAL "SHARED_LIBRARY")
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(origin $ORIGIN)
    if(APPLE)
      set(origin @loader_path)
    endif()
    set_property(TARGET lapsrl_cli APPEND PROPERTY INSTALL_RPATH ${origin}/${bin_to_lib})
  endif()
  install(TARGETS lapsrl_cli)
  install(FILES docs/config.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/lapsrl)
endif()

# The part of each linked library's version within which its symbols stay, such as 9 or 0.7, and the
# first version past that.
foreach(name IN ITEMS fmt yaml-cpp hwy)
  if("${${name}_VERSION}" MATCHES "^(0\\.)?([0-9]+)")
    set(${name}_series ${CMAKE_MATCH_0})
    math(EXPR next "${CMAKE_MATCH_2} + 1")
    set(${name}_past ${CMAKE_MATCH_1}${next})
  endif()
endforeach()

install(EXPORT lapsrl-targets NAMESPACE lapsrl:: DESTINATION ${package_dir})
configure_package_config_file(cmake/lapsrl-config.cmake.in lapsrl-config.cmake
                              INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(lapsrl-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lapsrl-config.cmake
              ${PROJECT_BINARY_DIR}/lapsrl-config-version.cmake cmake/lapsrl-eigen-check.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(library_type STREQUAL "STATIC_LIBRARY")
  set(static_requires "fmt yaml-cpp libhwy sqlite3")
  foreach(name IN ITEMS fmt yaml-cpp)
    if(${name}_series)
      string(APPEND static_requires " ${name} >= ${${name}_series} ${name} < ${${name}_past}")
    endif()
  endforeach()
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE static_libs)
  string(APPEND static_libs " -pthread ${LAPSRL_ICONV_LIBRARY}")
endif()
configure_file(cmake/lapsrl.pc.in lapsrl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lapsrl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# In the checkout's layout, so that the manual's links hold.
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE PATTERN results EXCLUDE)
endif()
