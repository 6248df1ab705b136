#pragma once

#include "check/checker.h"

namespace opkg {

// What one run learned of a package's files, kept for the next. After an edit, that run then parses
// only the files that changed, and still makes every check anew. Like the rebuild state it is only
// a cache: each record names the bytes that it was learned from, and a damaged file counts as
// empty.
//
// `digest_of` gives the digest of an entry's bytes, or null to pass over that entry.
using DigestOfEntry = std::function<const Digest*(size_t index)>;

// These two are for after the checker's pass.
bool can_keep_facts(const PackageChecker& checker, const Entry& entry);
void save_facts(const PackageChecker& checker, const DigestOfEntry& digest_of, const File& file);

// Returns, for each entry, whether its facts are now known.
std::vector<bool> restore_facts(const std::string& path, const DigestOfEntry& digest_of,
                                PackageChecker& checker);

}  // namespace opkg
