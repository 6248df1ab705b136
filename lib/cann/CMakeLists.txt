opkg_add_layer(cann PUBLIC opkg_package opkg_elfembed PRIVATE opkg_container)
