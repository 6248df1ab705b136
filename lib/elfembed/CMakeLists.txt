opkg_add_layer(elfembed PUBLIC opkg_base PRIVATE opkg_llvm)
