opkg_add_layer(pack PUBLIC opkg_core opkg_cann opkg_codegen PRIVATE opkg_elfembed opkg_bundle)
