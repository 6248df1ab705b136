# The rules of vllm-ascend and ops-nn. The test says where `kernels`, `configs` and `ops_info` are.
set(tbe ${vendor}/op_impl/ai_core/tbe)
install(FILES ${ops_info}/aic-ascend910b-ops-info.json DESTINATION ${tbe}/config/ascend910b OPTIONAL)
foreach(op add_custom not_built)
  install(DIRECTORY ${kernels}/${op} DESTINATION ${tbe}/kernel/ascend910b OPTIONAL)
  install(FILES ${configs}/${op}.json DESTINATION ${tbe}/kernel/config/ascend910b OPTIONAL)
  install(FILES ${b}/impl/dynamic/${op}.py DESTINATION ${tbe}/${name}_impl/dynamic OPTIONAL)
endforeach()
install(FILES ${configs}/binary_info_config.json DESTINATION ${tbe}/kernel/config/ascend910b OPTIONAL)
install(DIRECTORY ${CMAKE_SOURCE_DIR}/common/ DESTINATION ${tbe}/${name}_impl/ascendc/common)
install(CODE "
  if(EXISTS \"${b}/sink/libcust_opmaster.so\")
    file(INSTALL DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${tbe}/op_master_device/lib\"
      TYPE FILE FILES \"${b}/sink/libcust_opmaster.so\")
  endif()")
