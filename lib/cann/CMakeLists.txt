opkg_add_layer(cann PUBLIC opkg_package PRIVATE opkg_container opkg_elfembed)
