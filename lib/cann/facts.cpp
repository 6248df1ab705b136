#include "cann/facts.h"

#include <array>
#include <ranges>

#include "base/error.h"
#include "base/interned.h"
#include "base/limits.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/direct_launch.h"
#include "cann/names.h"
#include "elfembed/elf_file.h"
#include "package/pass.h"

namespace opkg {
namespace {

using Names = std::set<std::string, std::less<>>;

Damage not_elf(Bytes start) {
  const std::string impostor = impostor_description(start);
  return {impostor.empty() ? "not an ELF file" : format("not an ELF file ({})", impostor)};
}

PackageFacts::FileFacts examine_object(const FileBytes& file) {
  const Bytes bytes = elf_or_start(file);
  if (!has_elf_magic(bytes)) return not_elf(bytes);
  const auto header = elf_header(bytes);
  if (header && !header->is_little_endian_64) return Damage{"not a little-endian 64-bit ELF file"};
  if (std::string damage = elf_damage(bytes); !header || !damage.empty()) {
    return Damage{std::move(damage), true};
  }
  KernelObject object{interned(sha256_hex(bytes)), {}, header->flags, header->machine};
  try {
    object.functions = elf_functions(bytes);
  } catch (const FormatError& error) {
    return Damage{format("its symbols cannot be read: {}", error.what()), true};
  }
  if (!object.functions.empty()) {
    const std::string& function = object.functions.front();
    object.names_its_cores =
        contains(function, "_mix_ai") || elf_section(bytes, ".ascend.meta." + function).has_value();
  }
  return object;
}

// Which of `words` stand before a NUL. A linker may store one string as the tail of another, so
// what precedes a word does not matter.
Names c_strings_among(const Names& sorted_words, Bytes bytes) {
  const std::unordered_set<std::string_view> words(sorted_words.begin(), sorted_words.end());
  std::set<size_t> lengths;
  std::array<uint8_t, UINT8_MAX + 1> ends_no_word = {};
  ends_no_word.fill(1);
  for (const std::string_view word : words) {
    lengths.insert(word.size());
    ends_no_word[static_cast<uint8_t>(word.back())] = 0;
  }
  Names found;
  // One test for both conditions, since the CPU cannot predict where a library has its NULs.
  const auto may_end_word = [&](uint8_t last, uint8_t next) {
    return (ends_no_word[last] | next) == 0;
  };
  for (const auto* last = bytes.begin();
       (last = std::adjacent_find(last, bytes.end(), may_end_word)) != bytes.end();) {
    const size_t end = ++last - bytes.begin();
    for (const size_t length : lengths) {
      if (length > end || bytes[end - length] == '\0') break;
      const Bytes tail = bytes.substr(end - length, length);
      if (words.contains(tail) && !found.contains(tail)) found.emplace(tail);
    }
  }
  return found;
}

}  // namespace

Bytes elf_or_start(const FileBytes& file) {
  const Bytes start = file.piece_at(0);
  return has_elf_magic(start) ? file.whole() : start;
}

PackageFacts::PackageFacts(const Package& package)
    : package_(package), facts_(package.entries.size()) {
  if (package.traits.is_loadable) own_library_ = open_dynamic_library(package.source);
  learn_declarations();
  learn_undeclared_ops();
  for (const std::string& soc : socs_of(package.entries)) names_.insert(soc);
  names_.erase("");
}

void PackageFacts::learn_now(const Entry& entry) {
  // A fault of the disk ends the job, but a known problem is one finding among others.
  if (entry.problem.empty()) {
    learn(entry, FileBytes(entry));
  } else {
    unreadable_.push_back({&entry, entry.problem});
  }
}

void PackageFacts::learn_declarations() {
  // Only the device objects of a direct-launch library say which kernels it has.
  for (const Entry& entry : package_.entries) {
    if (package_.traits.launches_directly && device_place(entry.path)) learn_now(entry);
  }
  if (const Entry* const config = find_entry(package_.entries, kAicpuConfig)) learn_now(*config);
  for (const Entry& entry : entries_in(package_.entries, kOpsInfoFolder)) {
    if (role_of(entry) == Role::ops_info) learn_now(entry);
    const auto* const info = of<OpsInfo>(entry);
    if (info == nullptr) continue;
    for (const Declaration& op : info->ops) {
      names_.insert(op.type);
      std::vector<std::string_view>& ops =
          ops_by_loose_folder_[loose_op_name(op.file.empty() ? op.type : op.file)];
      if (!has(ops, op.type)) ops.emplace_back(op.type);
    }
  }
  // A folder may also be named after the type, where no op has that name for its file.
  for (const std::string& type : names_) {
    ops_by_loose_folder_.try_emplace(loose_op_name(type), 1, type);
  }
}

// Where the ops-info does not say whose a folder is, the kernels' keys do. One kernel speaks for a
// folder that no op claims, and each for itself in a folder that several ops share.
void PackageFacts::learn_undeclared_ops() {
  std::string_view settled_folder;
  for (const Entry& entry : package_.entries) {
    if (role_of(entry) != Role::kernel_json || parent_of(entry.path) == settled_folder ||
        find_entry_near(package_.entries, with_suffix(entry.path, ".o"), &entry) == nullptr) {
      continue;
    }
    const std::string_view folder = kernel_folder_of(entry.path);
    const size_t claims = ops_of_folder(folder).size();
    if (claims != 1 && entry.problem.empty()) learn(entry, FileBytes(entry));
    const auto* const kernel = of<KernelJson>(entry);
    if (kernel != nullptr) names_.emplace(kernel->op_type());
    if (claims == 1 || (claims == 0 && kernel != nullptr && !folder.empty())) {
      settled_folder = parent_of(entry.path);
    }
  }
}

Strings PackageFacts::declared_types() const {
  Strings types;
  for (const Entry& entry : entries_in(package_.entries, kOpsInfoFolder)) {
    if (const auto* const info = of<OpsInfo>(entry)) {
      for (const Declaration& op : info->ops) types.push_back(op.type);
    }
  }
  const Entry* const file = find_entry(package_.entries, kAicpuConfig);
  if (const auto* const config = file != nullptr ? of<AicpuConfig>(*file) : nullptr) {
    for (const AicpuOp& op : config->ops) types.push_back(op.declaration.type);
  }
  return types;
}

std::span<const std::string_view> PackageFacts::ops_of_folder(std::string_view folder) const {
  const auto found = ops_by_loose_folder_.find(loose_op_name(folder));
  if (found == ops_by_loose_folder_.end()) return {};
  return found->second;
}

Role PackageFacts::role_of(const Entry& entry) const {
  const std::string_view path = entry.path;
  const Role by_suffix = has_suffix(path, ".json") ? Role::kernel_json : Role::kernel_object;
  if (package_.traits.is_loose) return by_suffix;
  if (package_.traits.launches_directly) {
    return device_place(path) ? Role::kernel_object : Role::host_library;
  }
  const Location location = locate(path);
  // An index may point at a kernel that lies at any depth.
  const bool is_among_kernels = location.role == Role::other && !location.soc.empty() &&
                                is_within(path, kKernelFolder) && !is_within(path, kConfigFolder);
  const bool may_be_kernel =
      is_among_kernels && (has_suffix(path, ".o") || has_suffix(path, ".json")) && !is_litter(path);
  return may_be_kernel ? by_suffix : location.role;
}

void PackageFacts::learn(const Entry& entry, const FileBytes& bytes) {
  if (knows(entry)) return;
  try {
    recall(entry, examine(entry, bytes));
  } catch (const FormatError& error) {
    recall(entry, Damage{error.what()});
  }
}

void PackageFacts::recall(const Entry& entry, FileFacts facts) {
  // What was read at once is in use on other threads, and stays.
  if (knows(entry) || std::holds_alternative<std::monostate>(facts)) return;
  std::visit([&](auto& own) { facts_[index_of(entry)] = std::move(own); }, facts);
}

void PackageFacts::learn_all(std::initializer_list<Role> roles) {
  std::mutex mutex;
  const Pass pass{
      .wanted = [&](size_t index) { return has(roles, role_of(package_.entries[index])); },
      .on_unreadable =
          [&](const Entry& entry, const std::string& cause) {
            const std::scoped_lock lock(mutex);
            unreadable_.push_back({&entry, cause});
          }};
  for_each_file(package_.entries, pass, [&](const Visit& file) { learn(file.entry, file.bytes); });
}

std::vector<PackageFacts::Problem> PackageFacts::problems() const {
  std::vector<Problem> problems = unreadable_;
  for (const Entry& entry : package_.entries) {
    if (const auto* const damage = of<Damage>(entry)) problems.push_back({&entry, damage->cause});
  }
  std::ranges::sort(problems, {}, &Problem::file);
  return problems;
}

PackageFacts::FileFacts PackageFacts::examine(const Entry& entry, const FileBytes& bytes) const {
  switch (role_of(entry)) {
    case Role::kernel_json:
      return read_kernel_json(bytes.whole_json());
    case Role::kernel_object:
      if (has_suffix(entry.path, ".ptx")) return KernelObject{interned(sha256_hex(bytes))};
      return examine_object(bytes);
    case Role::op_config:
      return read_op_config(bytes.whole_json());
    case Role::summary:
      return read_summary(bytes.whole_json());
    case Role::ops_info:
      return read_ops_info(bytes.whole_json());
    case Role::aicpu_config:
      return read_aicpu_config(bytes.whole_json());
    case Role::api_header:
      if (bytes.size() > Limits::kLargestText) {
        return Damage{format("it is larger than the limit of {} for a header",
                             human_size(Limits::kLargestText))};
      }
      return read_api_header(bytes.whole());
    case Role::host_library:
    case Role::plugin:
    case Role::device_library:
      // The runtime loads the tiling library by its other name.
      if (name_of(entry.path) == kTilingLink && !entry.link_target.empty()) return {};
      if (!has_elf_magic(bytes.piece_at(0))) return not_elf(bytes.piece_at(0));
      return examine_library(bytes.whole());
    case Role::kernel_source:
      return {};
    default:
      if (suffix_of(entry.path) == ".json" && !is_litter(entry.path)) bytes.require_json();
      return {};
  }
}

LibraryFacts PackageFacts::examine_library(Bytes bytes) const {
  LibraryFacts facts{read_dynamic_library(bytes), c_strings_among(names_, bytes)};
  const auto imports = [&](std::string_view part) { return facts.library.has_import_with(part); };
  facts.registers_tiling = imports("SetTiling") || imports("6Tiling");
  facts.has_only_apis = imports("NnopbaseGetExecutor") && !facts.registers_tiling &&
                        !imports("OpImplRegister") && !imports("OpBinInfo");
  return facts;
}

}  // namespace opkg
