opkg_add_layer(host
  PUBLIC opkg_cann opkg_output opkg_source
  PRIVATE opkg_check opkg_codegen opkg_container)
