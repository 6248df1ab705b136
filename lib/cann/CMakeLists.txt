opkg_add_layer(cann PUBLIC opkg_package PRIVATE opkg_elfembed)
