opkg_add_layer(source
  PUBLIC opkg_cann
  PRIVATE opkg_check opkg_codegen opkg_container opkg_elfembed opkg_llvm)
