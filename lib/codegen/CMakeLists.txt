opkg_add_layer(codegen PUBLIC opkg_base)

# Compiles templates/ in. Editing a template makes CMake run again.
file(GLOB templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/*.in")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(branches "")
foreach(template IN LISTS templates)
  get_filename_component(name "${template}" NAME_WLE)
  file(READ "${template}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND branches "  if (name == \"${name}\") return \"${bytes}\";\n")
endforeach()
file(CONFIGURE OUTPUT template_text.cpp @ONLY CONTENT [[
#include <stdexcept>
#include "codegen/template.h"
std::string_view opkg::template_text(std::string_view name) {
@branches@  throw std::logic_error("no such template");
}
]])
target_sources(opkg_codegen PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/template_text.cpp")
