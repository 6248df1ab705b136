#pragma once

namespace opkg {

// How an archive and its C++ serve the build that links them.
struct LinkOptions {
  // Many files to an object, and the tables in the archive.
  bool grouped = false;
  // For a build that does not watch the archive, and links only after it has compiled something.
  bool touch = false;
};

}  // namespace opkg
