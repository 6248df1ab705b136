# Builds for OPKG_CPU with Debian's cross compiler, against the libraries in OPKG_SYSROOT.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES OPKG_CPU OPKG_SYSROOT)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${OPKG_CPU})
set(CMAKE_CXX_COMPILER ${OPKG_CPU}-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${OPKG_CPU})

# Header-only libraries are the host's, since they are the same for every CPU.
set(CMAKE_FIND_ROOT_PATH "${OPKG_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
