# The operator project of docs/guide.md. Its build folder and install rules are laid out like those
# of CANN's template, but it needs no toolkit, and its kernels and host code compute nothing.
#
#   cmake -S examples/project -B build_out && cmake --build build_out    # with opkg on the path
cmake_minimum_required(VERSION 3.16)
project(project_example C CXX)
add_subdirectory(../standin standin EXCLUDE_FROM_ALL)

set(vendor packages/vendors/acme)
set(tbe ${vendor}/op_impl/ai_core/tbe)
set(cpu lib/linux/${CMAKE_SYSTEM_PROCESSOR})
set(kernels "${PROJECT_BINARY_DIR}/op_kernel")

# What runs on the device.
file(GLOB kernel_sources "${PROJECT_SOURCE_DIR}/../kernels/*.txt")
foreach(soc ascend310p ascend910b)
  add_custom_target(kernels_${soc} ALL
    COMMAND fake_compiler op_kernel ${soc} ${kernel_sources}
    COMMAND opkg index op_kernel/binary/${soc} -s ${soc} -o op_kernel/binary/config/${soc}
    VERBATIM)
  install(DIRECTORY "${kernels}/binary/${soc}" DESTINATION ${tbe}/kernel)
  install(DIRECTORY "${kernels}/tbe/op_info_cfg/ai_core/${soc}" DESTINATION ${tbe}/config)
endforeach()
install(DIRECTORY "${kernels}/binary/config" DESTINATION ${tbe}/kernel)
install(DIRECTORY "${kernels}/binary/dynamic" DESTINATION ${tbe}/acme_impl)

# What runs on the host.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY op_host)
add_library(cust_opapi SHARED op_host/api.c)
add_library(cust_opmaster_rt2.0 SHARED op_host/registered_ops.c)
add_library(cust_opsproto_rt2.0 SHARED op_host/registered_ops.c)
install(TARGETS cust_opapi DESTINATION ${vendor}/op_api/lib)
install(FILES op_host/aclnn_acme.h DESTINATION ${vendor}/op_api/include)
install(TARGETS cust_opmaster_rt2.0 DESTINATION ${tbe}/op_tiling/${cpu})
install(TARGETS cust_opsproto_rt2.0 DESTINATION ${vendor}/op_proto/${cpu})
