# What a user is told who lacks libraries, or the means to install them.

file(WRITE ${scratch}/old/hwy-config.cmake "")
file(WRITE ${scratch}/old/hwy-config-version.cmake "set(PACKAGE_VERSION 0.17)")
file(WRITE ${scratch}/old/nanoflann.hpp "#define NANOFLANN_VERSION 0x132\n")
run(FAIL ${configure} -S ${root} -B ${scratch}/build -Dhwy_DIR=${scratch}/old
    -DLAPSRL_NANOFLANN_INCLUDE_DIR=${scratch}/old
    -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON)
expect("${printed}" "hwy 1.0 or newer \\(found 0.17\\)")
expect("${printed}" "nanoflann 1.4.2 or newer \\(found 1.3.2\\)")
expect("${printed}" "apt-get install libfmt-dev libhwy-dev libnanoflann-dev doctest-dev conda")
expect("${printed}" "conda install -c conda-forge fmt libhwy nanoflann doctest sudo")

# scripts/setup, with nothing on its path but the commands made here.
find_program(bash bash REQUIRED)
find_program(dirname dirname REQUIRED)
file(MAKE_DIRECTORY ${scratch}/bin)
file(CREATE_LINK ${dirname} ${scratch}/bin/dirname SYMBOLIC)
set(setup ${CMAKE_COMMAND} -E env --unset=CONDA_PREFIX PATH=${scratch}/bin
          ${bash} ${root}/scripts/setup)
function(add_fake name body)
  file(WRITE ${scratch}/bin/${name} "#!/bin/sh\n${body}\n")
  file(CHMOD ${scratch}/bin/${name} PERMISSIONS OWNER_READ OWNER_EXECUTE)
endfunction()

run(FAIL ${setup})
expect("${printed}" "dnf install gcc-c\\+\\+ cmake ninja-build eigen3-devel .* brew install cmake")
expect("${printed}" "conda env create --file environment.yml")

add_fake(dpkg-query [[case $3 in libfmt-dev | cmake) exit 1 ;; *) echo " installed" ;; esac]])
add_fake(apt-get "exit 100")
run(FAIL ${setup})
expect("${printed}" "apt-get install cmake libfmt-dev Without root")

# That environment has every library of the table.
file(READ ${root}/environment.yml environment)
file(STRINGS ${root}/cmake/dependencies.txt rows REGEX "^[^#]")
foreach(row IN LISTS rows)
  separate_arguments(row UNIX_COMMAND "${row}")
  list(GET row 3 package)
  expect("${environment}" "- ${package}[>\n]")
endforeach()
