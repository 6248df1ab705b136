# How CANN's template sets CPack up. Its own script must not run.
file(WRITE ${b}/makeself.cmake "message(FATAL_ERROR \"the project's script ran\")")
set(CPACK_PACKAGE_DIRECTORY ${b})
set(CPACK_PACKAGE_FILE_NAME custom_opp.run)
set(CPACK_GENERATOR External)
set(CPACK_EXTERNAL_ENABLE_STAGING TRUE)
set(CPACK_EXTERNAL_PACKAGE_SCRIPT ${b}/makeself.cmake)
set(CPACK_EXTERNAL_BUILT_PACKAGES ${b}/_CPack_Packages/Linux/External/custom_opp.run/custom_opp.run)
include(CPack)
