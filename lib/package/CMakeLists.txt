opkg_add_layer(package PUBLIC opkg_base)
