# Packs operators through find_package(opkg). The kernels are synthetic.
#
#   cmake -S examples/find_package -B /tmp/example -DCMAKE_PREFIX_PATH=<opkg's prefix>
#   cmake --build /tmp/example
#   /tmp/example/loader /tmp/example/loaded /tmp/example/libcust_opapi.so
cmake_minimum_required(VERSION 3.16)
project(find_package_example CXX)
set(CMAKE_CXX_STANDARD 11)

find_package(opkg REQUIRED)
add_subdirectory(../standin standin)

# This build makes the tree that it packs.
file(GLOB kernel_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/../kernels/*.txt")
set(binary "${PROJECT_BINARY_DIR}/op_kernel/binary")
set(stamps "")
foreach(soc ascend910b ascend310p)
  add_custom_command(OUTPUT ${soc}.stamp
    COMMAND fake_compiler op_kernel ${soc} ${kernel_sources}
    COMMAND opkg::opkg index "${binary}/${soc}" --soc ${soc} --out "${binary}/config/${soc}"
    COMMAND "${CMAKE_COMMAND}" -E touch ${soc}.stamp
    DEPENDS ${kernel_sources}
    VERBATIM)
  list(APPEND stamps ${soc}.stamp)
endforeach()
add_custom_target(kernels DEPENDS ${stamps})

add_library(cust_opapi SHARED ../kernels/op_host.cpp)
target_link_libraries(cust_opapi PRIVATE cann_standin)

opkg_embed_operators(cust_opapi
  VENDOR example
  BUILD_TREE "${PROJECT_BINARY_DIR}"
  DEPENDS kernels
  OP_TABLES)
