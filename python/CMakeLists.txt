# The module lapsrl._lapsrl. pip builds it, by pyproject.toml.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
# Without a version, since nanobind 3 refuses a request for 2.5.
find_package(nanobind CONFIG REQUIRED)
if(nanobind_VERSION VERSION_LESS 2.5)
  message(FATAL_ERROR "lapsrl needs nanobind 2.5 or newer (found ${nanobind_VERSION})")
endif()

nanobind_add_module(_lapsrl NB_SUPPRESS_WARNINGS)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bindings/*.cpp)
lapsrl_add_unit(_lapsrl bindings SOURCES ${sources} LEVEL -O1)
lapsrl_configure_target(_lapsrl)
target_link_libraries(_lapsrl PRIVATE lapsrl::lapsrl)
nanobind_add_stub(lapsrl_stub MODULE _lapsrl OUTPUT _lapsrl.pyi DEPENDS _lapsrl
                  PYTHON_PATH $<TARGET_FILE_DIR:_lapsrl>)

# The module finds its libraries where the build did. scripts/wheel copies them into the wheel.
set_target_properties(_lapsrl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _lapsrl LIBRARY DESTINATION lapsrl COMPONENT python)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_lapsrl.pyi DESTINATION lapsrl COMPONENT python)
