opkg_add_layer(bundle PUBLIC opkg_core opkg_zlib PRIVATE opkg_codegen opkg_archive)
