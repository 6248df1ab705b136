# Everything is found relative to this file, so the prefix can be moved.
get_filename_component(_opkg_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(opkg_EXECUTABLE "${_opkg_folder}/../../../bin/opkg" ABSOLUTE)
unset(_opkg_folder)

if(NOT EXISTS "${opkg_EXECUTABLE}")
  set(opkg_FOUND FALSE)
  set(opkg_NOT_FOUND_MESSAGE "${opkg_EXECUTABLE} is missing; install opkg again.")
  return()
endif()

if(NOT TARGET opkg::opkg)
  add_executable(opkg::opkg IMPORTED)
  set_target_properties(opkg::opkg PROPERTIES IMPORTED_LOCATION "${opkg_EXECUTABLE}")
endif()
set_property(GLOBAL PROPERTY OPKG_EXECUTABLE "${opkg_EXECUTABLE}")

include("${CMAKE_CURRENT_LIST_DIR}/OpkgEmbedOperators.cmake")
