opkg_add_layer(cann PUBLIC opkg_core PRIVATE opkg_elfembed)
