# The rules of CANN's project template. The test says where the kernel folder `k` is, and whether
# the sources ship.
set(tbe ${vendor}/op_impl/ai_core/tbe)
install(DIRECTORY ${b}/scripts/ DESTINATION . FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE)
install(FILES custom.proto DESTINATION packages OPTIONAL)
install(FILES ${b}/version.info DESTINATION ${vendor}/)
install(FILES ${k}/tbe/op_info_cfg/ai_core/ascend910b/aic-ascend910b-ops-info.json
  DESTINATION ${tbe}/config/ascend910b)
install(DIRECTORY ${k}/binary/ascend910b/ DESTINATION ${tbe}//kernel/ascend910b/)
install(DIRECTORY ${k}/binary/config/ DESTINATION ${tbe}//kernel/config/ OPTIONAL)
if(NOT withhold_sources)
  install(DIRECTORY ${k}/binary/dynamic/ DESTINATION ${tbe}/${name}_impl/dynamic/)
endif()
