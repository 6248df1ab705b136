#include "host/search_order.h"

#include <set>

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "base/settings_file.h"
#include "source/vendor_tree.h"

namespace opkg {

const Rule kFolderUnreadable{"folder-unreadable", Severity::error,
                             "the runtime skips what it cannot read",
                             "install with --install-for-all, or run as its owner"};

namespace {

const Rule kSearchPathMissing{"search-path-missing", Severity::error,
                              "the runtime finds no ops there",
                              "install the package there, or remove the entry"};
const Rule kSearchPathLevel{"search-path-level", Severity::error, "the runtime finds no ops there",
                            "name the vendor's own folder"};
const Rule kVendorNotListed{"vendor-not-listed", Severity::error, "the runtime ignores this vendor",
                            "add it to load_priority"};
const Rule kConfigIniInvalid{"config-ini-invalid", Severity::error,
                             "the runtime reads only that line, and misses the vendors",
                             "make load_priority=a,b the first line"};
const Rule kVendorNotInstalled{"vendor-not-installed", Severity::warning,
                               "that vendor's ops are not found",
                               "install it, or remove it from load_priority"};

constexpr const char* kCustomPath = "ASCEND_CUSTOM_OPP_PATH";

// For hints only, which a closed folder need not stop.
bool is_readable_vendor(const std::string& folder) {
  return !is_forbidden(folder) && is_vendor_folder(folder);
}

Strings vendors_in(const std::string& folder) {
  Strings found;
  for (const std::string& name : is_forbidden(folder) ? Strings() : subfolders(folder)) {
    if (!name.starts_with('.') && is_readable_vendor(join_path(folder, name))) {
      found.push_back(join_path(folder, name));
    }
  }
  return found;
}

// The vendors that an entry was probably meant to name.
Strings vendors_near(const std::string& entry) {
  for (const std::string& below : {entry, join_path(entry, "vendors")}) {
    if (Strings found = vendors_in(below); !found.empty()) return found;
  }
  for (const std::string& above : {folder_of(entry), folder_of(folder_of(entry))}) {
    if (is_readable_vendor(above)) return {above};
  }
  return {};
}

// The folder that ASCEND_OPP_PATH was probably meant to name, or empty.
std::string opp_folder_near(const std::string& named) {
  for (const std::string& vendors : {named, folder_of(named)}) {
    if (name_of(vendors) == "vendors") return folder_of(vendors);
  }
  return is_folder(join_path(named, "opp")) ? join_path(named, "opp") : "";
}

class SearchOrder {
 public:
  explicit SearchOrder(Report& report) : report_(report) {}

  void add_custom_path() {
    const std::string value = environment(kCustomPath);
    size_t position = 0;
    for (const std::string_view text : split(value, ":")) {
      const std::string entry = without_final_slash(text);
      ++position;
      if (is_unreadable(entry)) continue;
      if (!is_folder(entry)) {
        report_.add(kSearchPathMissing, {entry},
                    format("{} names this, which {}", kCustomPath,
                           exists(entry) ? "is no folder" : "does not exist"));
      } else if (is_vendor_folder(entry)) {
        add({entry, kCustomPath, format("entry {} of {}", position, kCustomPath)});
      } else if (const Strings meant = vendors_near(entry); !meant.empty()) {
        report_.add(
            kSearchPathLevel, {entry},
            format("{} names this folder, which is at the wrong level: it is not a vendor's own",
                   kCustomPath),
            format("name {} instead", join(meant, ":")));
      } else {
        report_.add(kSearchPathMissing, {entry},
                    format("{} names this folder, which holds no vendor", kCustomPath));
      }
    }
  }

  void add_load_priority(const std::string& opp_folder) {
    if (is_unreadable(opp_folder)) return;
    if (!is_folder(opp_folder)) {
      report_.add(kSearchPathMissing, {opp_folder},
                  "ASCEND_OPP_PATH names this folder, which does not exist");
      return;
    }
    const std::string vendors = join_path(opp_folder, "vendors");
    if (const std::string meant = exists(vendors) ? "" : opp_folder_near(opp_folder);
        !meant.empty()) {
      report_.add(kSearchPathLevel, {opp_folder},
                  "ASCEND_OPP_PATH names this folder, which is at the wrong level",
                  format("name {} instead", meant));
    }
    const std::string config = join_path(vendors, "config.ini");
    if (is_unreadable(vendors) || is_unreadable(config)) return;

    // The runtime reads the first line only.
    const std::string text = is_file(config) ? read_file(config) : "";
    const SettingsFile first_line(std::string_view(text).substr(0, text.find('\n')),
                                  SettingsFile::Notes::kept);
    if (!trim(text).empty() && !first_line.has_key("load_priority")) {
      report_.add(kConfigIniInvalid, {config}, "its first line is not load_priority=... in UTF-8");
      return;
    }

    size_t position = 0;
    for (const std::string& name : first_line.list("load_priority")) {
      const std::string folder = join_path(vendors, name);
      ++position;
      if (is_unreadable(folder)) continue;
      if (is_vendor_folder(folder)) {
        add({folder, "load_priority", format("entry {} of load_priority in {}", position, config)});
      } else {
        report_.add(kVendorNotInstalled, {config},
                    format("load_priority lists {}, which is not installed", name));
      }
    }
    for (const std::string& name : subfolders(vendors)) {
      const std::string folder = join_path(vendors, name);
      if (name.starts_with('.') || seen_.contains(real_path(folder)) || is_unreadable(folder) ||
          !is_vendor_folder(folder)) {
        continue;
      }
      report_.add(kVendorNotListed, {folder},
                  "this vendor is installed, but config.ini does not list it",
                  format("add {} to load_priority in {}", name, config));
    }
  }

  std::vector<SearchPlace> places;

 private:
  void add(SearchPlace place) {
    if (seen_.insert(real_path(place.path)).second) places.push_back(std::move(place));
  }

  bool is_unreadable(const std::string& path) {
    if (!is_forbidden(path)) return false;
    report_.add(kFolderUnreadable, {path}, "this user may not read it");
    return true;
  }

  Report& report_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<SearchPlace> vendor_search_order(const std::string& opp_folder, Report& report) {
  SearchOrder order(report);
  order.add_custom_path();
  if (!opp_folder.empty()) order.add_load_priority(opp_folder);
  return std::move(order.places);
}

}  // namespace opkg
