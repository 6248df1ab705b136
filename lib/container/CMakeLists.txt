opkg_add_layer(container
  PUBLIC opkg_package
  PRIVATE opkg_codegen opkg_archive opkg_llvm opkg_deflate opkg_zlib opkg_lzma opkg_zstd opkg_bzip2)
target_link_options(opkg_container INTERFACE LINKER:--wrap=mbrtowc)
