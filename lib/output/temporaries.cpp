#include "output/temporaries.h"

#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ranges>

#include "base/disk.h"
#include "base/disk_call.h"
#include "base/error.h"
#include "base/path.h"
#include "package/scan.h"

namespace opkg {
namespace {

constexpr uint64_t kShortNumbers = 1'000'000'000;

// /proc may be absent, and then proves nothing.
std::string process_fact(const std::string& path) {
  try {
    return File::open(path).read_at(0, 64);
  } catch (const Error&) {
    return {};
  }
}

uint64_t own_process_space() {
  struct stat status = {};
  return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

bool is_gone(uint64_t process) {
  return kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH;
}

// Where other machines write too, neither our locks nor our reboot say anything about their runs.
bool may_be_shared(const std::string& folder) {
  // ext4, XFS, Btrfs, ZFS, F2FS, overlayfs and tmpfs.
  constexpr std::array<uint32_t, 7> kLocalTypes = {0xef53,     0x58465342, 0x9123683e, 0x2fc12fc1,
                                                   0xf2f52010, 0x794c7630, 0x01021994};
  struct statfs system = {};
  return disk_call("statfs", statfs, folder.c_str(), &system) != 0 ||
         !has(kLocalTypes, static_cast<uint32_t>(system.f_type));
}

std::string with_ending(std::string_view path, std::string_view old, std::string_view ending) {
  return format("{}{}", path.substr(0, path.size() - old.size()), ending);
}

// A run was killed while it replaced a folder in two steps.
void restore_or_remove(const std::string& aside) {
  const std::string note = with_ending(aside, kAsideEnding, kNoteEnding);
  // Without a note, opkg 0.1 left it, and it may be the only copy of a user's file.
  if (!exists(note)) return;
  const std::string place = read_file(note);
  if (!is_confined_path(place)) return;
  const std::string home = join_path(folder_of(aside), place);
  if (exists(home)) {
    remove_tree(aside);
  } else if (disk_call("rename", rename, aside.c_str(), home.c_str()) != 0 &&
             !means_absent(errno)) {
    throw_system_error(home, format("put it back from {}, where a killed run left it", aside));
  }
}

}  // namespace

std::string boot_id() { return process_fact("/proc/sys/kernel/random/boot_id"); }

Temporaries::Temporaries(const FolderLock& lock) : lock_(lock) {
  const std::string boot = boot_id();
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  self_ = {.process = static_cast<uint64_t>(getpid()),
           .process_space = own_process_space(),
           .boot = boot.empty() ? 0 : 1 + (std::hash<std::string>()(boot) % kShortNumbers),
           .run = static_cast<uint64_t>(now) % kShortNumbers};
}

std::string Temporaries::new_path(const std::string& folder) {
  return join_path(folder,
                   format("{}{}-{}-{}-{}-{}-{}", kTemporaryPrefix, self_.process, next_number_++,
                          self_.process_space, self_.boot, self_.run, lock_.guard_of(folder)));
}

bool Temporaries::has_ended(std::string_view name, const std::string& folder) const {
  std::vector<uint64_t> numbers;
  for (const std::string_view part : split(name.substr(kTemporaryPrefix.size()), "-")) {
    if (const auto number = parse_number(part)) numbers.push_back(*number);
  }
  // opkg 0.1 named only its process.
  if (numbers.size() == 2) {
    const std::string program = process_fact(format("/proc/{}/comm", numbers[0]));
    return program.empty() ? is_gone(numbers[0]) : !contains(program, "opkg");
  }
  if (numbers.size() != 6) return false;

  const Owner owner{numbers[0], numbers[2], numbers[3], numbers[4], numbers[5]};
  if (owner.process == self_.process && owner.run == self_.run) return false;
  if (owner.boot != self_.boot && owner.boot != 0 && self_.boot != 0) return !may_be_shared(folder);
  if (lock_.holds(owner.lock)) return true;
  return owner.process_space != 0 && owner.process_space == self_.process_space &&
         is_gone(owner.process);
}

void Temporaries::clear_leftovers(const std::string& folder) const {
  // The names are sorted, so in reverse a folder that was set aside comes before its note.
  const Strings names = list_folder(folder);
  for (const std::string& name : std::views::reverse(names)) {
    if (!name.starts_with(kTemporaryPrefix) || !has_ended(name, folder)) continue;
    const std::string path = join_path(folder, name);
    if (name.ends_with(kAsideEnding)) {
      restore_or_remove(path);
    } else if (!name.ends_with(kNoteEnding) ||
               !exists(with_ending(path, kNoteEnding, kAsideEnding))) {
      remove_tree(path);
    }
  }
}

}  // namespace opkg
