opkg_add_layer(elfembed PUBLIC opkg_core PRIVATE opkg_llvm)
