# What the examples use in place of the CANN toolkit.

# The headers, and the flags that CANN's own projects compile with.
add_library(cann_standin INTERFACE)
target_include_directories(cann_standin INTERFACE include)
target_compile_definitions(cann_standin INTERFACE _GLIBCXX_USE_CXX11_ABI=0)
target_compile_options(cann_standin INTERFACE -fvisibility=hidden)

add_executable(loader loader.cpp)
target_link_libraries(loader PRIVATE cann_standin ${CMAKE_DL_LIBS})
add_executable(fake_compiler fake_compiler.cpp)
set_target_properties(loader fake_compiler PROPERTIES
  CXX_STANDARD 17 ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
