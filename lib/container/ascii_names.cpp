// libarchive turns each member's name into wide characters, one mbrtowc() at a time, only to see
// whether it ends in a slash. glibc makes that a third of the cost of a member's header. The linker
// sends those calls here (see CMakeLists.txt). opkg stays in the C locale, where ASCII stands for
// itself.
#include <cwchar>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker names these.
extern "C" size_t __real_mbrtowc(wchar_t* wide, const char* text, size_t size, mbstate_t* state);

extern "C" size_t __wrap_mbrtowc(wchar_t* wide, const char* text, size_t size, mbstate_t* state) {
  if (wide == nullptr || text == nullptr || size == 0 || static_cast<signed char>(*text) <= 0) {
    return __real_mbrtowc(wide, text, size, state);
  }
  *wide = static_cast<unsigned char>(*text);
  return 1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
