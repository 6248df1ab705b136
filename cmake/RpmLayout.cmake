# CPack runs this on the staged files. On RPM systems, zsh looks for completions in another folder.
if(CPACK_GENERATOR STREQUAL "RPM")
  set(zsh "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/zsh")
  file(RENAME "${zsh}/vendor-completions" "${zsh}/site-functions")
endif()
