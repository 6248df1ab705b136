# Stages the folder VENDOR as a CANN project does. Only OpkgCPack.cmake can write its installer.
cmake_minimum_required(VERSION 3.16)
project(installer NONE)
install(DIRECTORY "${VENDOR}" DESTINATION packages/vendors)

set(CMAKE_INSTALL_PREFIX "${PROJECT_BINARY_DIR}")
set(CPACK_GENERATOR External)
set(CPACK_EXTERNAL_ENABLE_STAGING TRUE)
set(CPACK_EXTERNAL_BUILT_PACKAGES "${PROJECT_BINARY_DIR}/staged/custom_opp.run")
include(CPack)
