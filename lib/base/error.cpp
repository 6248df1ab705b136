#include "base/error.h"

#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace opkg {

Error::Error(std::string_view path, std::string_view cause, std::string_view fix)
    : std::runtime_error(path.empty() ? std::string(cause) : format("{}: {}", path, cause)),
      path_(path),
      cause_(cause),
      fix_(fix) {}

std::string system_cause() { return std::generic_category().message(errno); }

void throw_system_error(std::string_view path, std::string_view action) {
  const std::string cause = system_cause();
  throw Error(path, format("cannot {}: {}", action, cause));
}

}  // namespace opkg
