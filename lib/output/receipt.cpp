#include "output/receipt.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "package/own_names.h"
#include "package/scan.h"

namespace opkg {
namespace {

constexpr std::string_view kFirstLine = "opkg-receipt 1\n";

// The shell installer makes its receipt with sha256sum, whose versions escape control characters
// and backslashes in different ways. So a receipt lists no name that has one.
bool is_plain(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return is_control(c) || c == '\\'; });
}

}  // namespace

Receipt::Receipt(const Entries& entries, std::vector<Item> items) {
  for (size_t index = 0; index < entries.size(); ++index) {
    add(entries[index].path, std::move(items[index]));
  }
}

std::optional<Receipt> Receipt::read(const std::string& vendor_folder) {
  const std::string path = join_path(vendor_folder, kReceiptFile);
  if (!exists(path)) return std::nullopt;
  const std::string text = is_file(path) ? read_file(path) : "";
  if (!text.starts_with(kFirstLine)) {
    throw FormatError("the receipt is damaged, or a later opkg wrote it in a newer format");
  }
  Receipt receipt;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> fields = split(line, "\t");
    if (fields.size() != 3 || !is_one_of(fields[0], {"file", "link"})) continue;
    receipt.add(std::string(fields[1]), {fields[0] == "link", std::string(fields[2])});
  }
  return receipt;
}

std::optional<Receipt> Receipt::read_if_usable(const std::string& vendor_folder) try {
  return is_forbidden(join_path(vendor_folder, kReceiptFile)) ? std::nullopt : read(vendor_folder);
} catch (const FormatError&) {
  return std::nullopt;
}

Receipt::Item Receipt::item_of(const Entry& entry, const FileBytes& bytes) {
  if (entry.link_target.empty()) return {false, sha256_hex(bytes)};
  return {true, entry.link_target};
}

std::optional<Receipt::Item> Receipt::item_on_disk(const Entry& file) {
  if (!file.problem.empty()) {
    if (!is_link(file.origin)) return std::nullopt;
    return Item{true, read_link(file.origin)};
  }
  if (is_forbidden(file.origin)) return std::nullopt;
  return item_of(file, FileBytes(file));
}

void Receipt::add(const std::string& path, Item item) {
  items_.insert_or_assign(items_.end(), path, std::move(item));
}

const Receipt::Item* Receipt::find(std::string_view path) const {
  const auto found = items_.find(path);
  return found == items_.end() ? nullptr : &found->second;
}

std::string Receipt::text() const {
  std::string files(kFirstLine);
  std::string links;
  for (const auto& [path, item] : items_) {
    if (!is_plain(path) || !is_plain(item.value)) continue;
    std::string& lines = item.is_link ? links.append("link\t") : files.append("file\t");
    lines.append(path).append("\t").append(item.value).append("\n");
  }
  files += links;
  return files;
}

Receipt::Changes Receipt::changes_in(const std::string& vendor_folder) const {
  const Entries files = scan_folder(vendor_folder, {.as_input = false}).files;
  std::vector<uint8_t> is_same(files.size());
  parallel_for(files.size(), [&](size_t, size_t index) {
    const Entry& file = files[index];
    // An entry without a stamp could not be examined, and may be a whole folder of files.
    if (file.stamp.id == FileId()) throw Error(file.origin, file.problem);
    const Item* const listed = find(file.path);
    is_same[index] = listed != nullptr && item_on_disk(file) == *listed ? 1 : 0;
  });

  Changes changes;
  for (size_t index = 0; index < files.size(); ++index) {
    const std::string& path = files[index].path;
    if (find(path) != nullptr) {
      if (is_same[index] == 0) changes.changed.push_back(path);
    } else if (path != kReceiptFile && !is_python_cache(path)) {
      changes.added.push_back(path);
    }
  }
  for (const auto& [path, item] : items_) {
    if (find_entry(files, path) == nullptr) changes.missing.push_back(path);
  }
  return changes;
}

bool is_python_cache(std::string_view path) {
  return path.ends_with(".pyc") && name_of(parent_of(path)) == "__pycache__";
}

}  // namespace opkg
