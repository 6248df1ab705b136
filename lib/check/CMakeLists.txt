opkg_add_layer(check PUBLIC opkg_cann opkg_container PRIVATE opkg_codegen opkg_cereal opkg_llvm)
