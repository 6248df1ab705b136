// Real tiling and shape code registers itself under each op's type, which opkg looks for.
const char* const registered_ops[] = {"AddCustom", "MulCustom"};
