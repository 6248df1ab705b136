opkg_add_layer(core
  PUBLIC opkg_fmt opkg_nettle Threads::Threads
  PRIVATE opkg_llvm opkg_rapidjson)
target_compile_definitions(opkg_core PUBLIC OPKG_VERSION="${PROJECT_VERSION}")
