opkg_add_layer(host PUBLIC opkg_cann PRIVATE opkg_check opkg_source)
