opkg_add_layer(output PUBLIC opkg_package)
