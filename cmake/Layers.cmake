# Parsing the standard library takes most of the time that compiling one of our files does.
function(opkg_precompile_headers target)
  if(target STREQUAL "opkg_base")
    target_precompile_headers(opkg_base PRIVATE <algorithm> <array> <atomic> <functional> <map>
      <memory> <mutex> <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector>)
  else()
    target_precompile_headers(${target} REUSE_FROM opkg_base)
  endif()
  # The fuzzers need this of the layers, and all that shares their header must have the same.
  if(OPKG_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# Makes the current folder the library opkg_<name>. Its include path holds a link to this folder
# alone, so including a header of a layer that is not linked fails to compile.
function(opkg_add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(opkg_${name} STATIC ${sources})
  set(include_root "${CMAKE_CURRENT_BINARY_DIR}/include")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/${name}" SYMBOLIC)
  target_include_directories(opkg_${name} PUBLIC "${include_root}")
  target_link_libraries(opkg_${name} ${ARGN})
  opkg_precompile_headers(opkg_${name})
endfunction()
