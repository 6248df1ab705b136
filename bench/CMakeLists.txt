add_executable(make_tree make_tree.cpp)
target_include_directories(make_tree PRIVATE ../examples/standin)
target_link_libraries(make_tree PRIVATE opkg_base)

add_executable(growth_tree growth_tree.cpp)
target_include_directories(growth_tree PRIVATE ../examples/standin)
