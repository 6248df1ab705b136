# The rules of CANN 7.2 to 8.3, which take a kernel's source from the source folder.
set(tbe ${vendor}/op_impl/ai_core/tbe)
set(bin ${k}/binary/ascend910b/bin)
install(FILES ${k}/tbe/op_info_cfg/ai_core/ascend910b/aic-ascend910b-ops-info.json
  DESTINATION ${tbe}/config/ascend910b)
install(DIRECTORY ${k}/tbe/dynamic DESTINATION ${tbe}/${name}_impl)
install(FILES ${CMAKE_SOURCE_DIR}/op_kernel/add_custom.cpp DESTINATION ${tbe}/${name}_impl/dynamic)
foreach(kernels ${tbe}/kernel ${b}/kernel)
  install(DIRECTORY ${bin}/add_custom DESTINATION ${kernels}/ascend910b OPTIONAL)
  install(FILES ${bin}/add_custom.json ${bin}/binary_info_config.json
    DESTINATION ${kernels}/config/ascend910b OPTIONAL)
endforeach()
