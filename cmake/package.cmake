# One Debian package of all that is installed. scripts/package makes it.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "") # git archive does that, without the build's folders.
set(CPACK_PACKAGE_VENDOR lapsrl)
set(CPACK_PACKAGE_CONTACT "The lapsrl project" CACHE STRING "The Debian package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE) # Whatever the packager's umask.

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A C++20 library for PSRL and LaPSRL, with its headers and CMake files, and a
program that turns a YAML file into regret curves.")

# dpkg-shlibdeps adds what the program needs. These are what building on the library needs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= ${Eigen3_VERSION})")
if(library_type STREQUAL "STATIC_LIBRARY")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libfmt-dev (>= ${fmt_VERSION}), libsqlite3-dev"
         ", libyaml-cpp-dev (>= ${yaml-cpp_VERSION}), libhwy-dev (>= ${hwy_VERSION})"
         ", libfmt-dev (<< ${fmt_past}), libyaml-cpp-dev (<< ${yaml-cpp_past})")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake")

include(CPack)
