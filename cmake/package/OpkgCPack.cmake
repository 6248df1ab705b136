# Set CPACK_PROJECT_CONFIG_FILE to this file, and the `package` target of a CANN project writes its
# .run through opkg. CPack reads it after the project's own settings.
if(CPACK_GENERATOR STREQUAL "External")
  set(CPACK_EXTERNAL_PACKAGE_SCRIPT "${CMAKE_CURRENT_LIST_DIR}/OpkgCPackBundle.cmake")
endif()
