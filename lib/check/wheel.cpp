#include "check/wheel.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "check/host_rules.h"
#include "package/wheel_record.h"

namespace opkg {

const Rule kWheelRecord{
    "wheel-record", Severity::error,
    "the wheel was changed after it was built, and tools that check it refuse to install it",
    "build the wheel again, or change it with `opkg bundle --into`, which writes a true RECORD"};

namespace {

const Rule kWheelTag{"wheel-tag", Severity::error,
                     "pip installs the wheel on machines that cannot load this library",
                     "build it for the machines that the tag names"};
const Rule kWheelLibraryMissing{"wheel-library-missing", Severity::error,
                                "it cannot be loaded, so the import or the op fails",
                                "build the wheel again, with that library in it"};
const Rule kWheelLibraryUnreached{
    "wheel-library-unreached", Severity::warning,
    "it loads only if something has loaded that library before, or LD_LIBRARY_PATH leads there",
    "link it with a RUNPATH from $ORIGIN to that folder"};
const Rule kWheelLibraryDamaged{"wheel-library-damaged", Severity::error, "it cannot be loaded",
                                "build the wheel again, with the library itself in it"};

using WheelLibrary = WheelLibraries::Library;

// A wheel may hold a set of libraries for each CPU, told apart by the CPU's name in their paths.
bool has_twin_for(Platform cpu, const WheelLibrary& library, const WheelLibraries& libraries) {
  const std::string own = machine_name(library.dynamic.machine);
  std::string path(library.path);
  for (size_t at = path.find(own); at != std::string::npos; at = path.find(own, at + 1)) {
    path.replace(at, own.size(), platform_name(cpu));
  }
  const WheelLibrary* const twin = libraries.find(path);
  return twin != nullptr && platform_of_machine(twin->dynamic.machine) == cpu;
}

// Says why some machines that the tag names cannot load the library, or gives empty text.
std::string broken_promise(const PlatformTag& tag, const WheelLibrary& library,
                           const WheelLibraries& libraries) {
  const auto cpu = platform_of_machine(library.dynamic.machine);
  if (!cpu || cpu != tag.cpu) {
    if (tag.cpu && has_twin_for(*tag.cpu, library, libraries)) return {};
    return format("it is built for {}", machine_name(library.dynamic.machine));
  }
  const std::string glibc = glibc_needed_by(library.dynamic);
  const bool is_too_new = !tag.glibc.empty() && is_older_version(tag.glibc, glibc);
  return is_too_new || (tag.is_for_musl && !glibc.empty()) ? "it needs glibc " + glibc : "";
}

// The widest tag of the same kind that all the libraries allow. It is empty if there is none.
std::string fitting_tag(const PlatformTag& tag, const WheelLibraries& libraries) {
  for (const Platform cpu :
       {tag.cpu.value_or(Platform::aarch64), Platform::aarch64, Platform::x86_64}) {
    const PlatformTag plain(format("linux_{}", platform_name(cpu)));
    std::string glibc = tag.glibc;
    bool fits = true;
    for (const WheelLibrary& library : libraries.all()) {
      if (!library.damage.empty()) continue;
      fits = fits && broken_promise(plain, library, libraries).empty();
      if (platform_of_machine(library.dynamic.machine) != cpu) continue;
      glibc = std::max(glibc, glibc_needed_by(library.dynamic), is_older_version);
    }
    if (!fits) continue;
    const auto numbers = split(glibc, ".");
    if (tag.glibc.empty() || numbers.size() < 2) return plain.text;
    return format("manylinux_{}_{}_{}", numbers[0], numbers[1], platform_name(cpu));
  }
  return {};
}

void check_tag(const PlatformTag& tag, WheelName name, const WheelLibraries& libraries,
               bool must_fit, Report& report) {
  name.platform = fitting_tag(tag, libraries);
  const std::string fix = name.platform.empty()
                              ? "no tag fits, so build all of the wheel's libraries for one CPU"
                              : format("{}, or name the wheel {}", kWheelTag.fix, name.text());
  for (const WheelLibrary& library : libraries.all()) {
    const std::string cause = library.damage.empty() ? broken_promise(tag, library, libraries) : "";
    if (cause.empty()) continue;
    // The first works on the machines that it was built for, and the second only converts models.
    const bool is_mild = (tag.text == "any" && !must_fit) || library.role == Role::plugin;
    report.add(is_mild ? kWheelTag.at(Severity::warning) : kWheelTag, library.member->place(),
               format("{}, but the wheel's tag is {}{}", cause, tag.text,
                      name.platform.empty() ? "" : format("; {} would fit", name.platform)),
               fix);
  }
}

// A package often opens a library by its path, with ctypes or torch.ops.load_library, before it
// imports the extension that needs it.
class PythonCode {
 public:
  explicit PythonCode(const Entries& members) : members_(members) {}

  bool mentions(std::string_view name) {
    const auto [known, is_new] = answers_.try_emplace(name);
    if (!is_new) return known->second;
    return known->second = std::ranges::any_of(members_, [&](const Entry& member) {
             return has_suffix(member.path, ".py") && member.size <= Limits::kLargestText &&
                    contains(read_entry(member), name);
           });
  }

 private:
  const Entries& members_;
  std::map<std::string_view, bool> answers_;
};

void check_need(const WheelLibrary& library, const WheelLibraries::Need& need, PythonCode& code,
                Report& report) {
  using enum WheelLibraries::Giver;
  const Report::Place place = library.member->place();
  if (contains(need.name, "/")) {
    report_needed_by_path(place, need.name, report);
  } else if (need.giver == wheel && !need.libraries.front()->damage.empty()) {
    const WheelLibrary& needed = *need.libraries.front();
    if (needed.role != Role::other) return;
    report.add(kWheelLibraryDamaged, needed.member->place(), needed.damage);
  } else if (need.giver == unreached && !code.mentions(need.name)) {
    report.add(kWheelLibraryUnreached, place,
               format("it needs {}, but its RUNPATH does not lead to {}", need.name,
                      need.libraries.front()->path));
  } else if (need.giver == left_out) {
    report.add(kWheelLibraryMissing, place,
               format("it needs {}, which is the wheel's own, but is not in it", need.name));
  } else if (need.giver == unknown) {
    report.add(kHostDependency, place,
               format("it needs {}, which is not in the wheel, and is not known to come with the "
                      "system, CANN or torch",
                      need.name));
  }
}

// Gives nothing after it has reported why there are no rows.
std::optional<RecordRows> rows_of_wheel(const Entries& members, const std::string& info,
                                        const std::string& source, Report& report) {
  const Entry* const record = find_entry(members, join_path(info, "RECORD"));
  if (record == nullptr) {
    report.add(kWheelRecord, {source}, format("it has no {}/RECORD, so pip refuses it", info));
    return std::nullopt;
  }
  try {
    return read_record(read_entry(*record));
  } catch (const FormatError& error) {
    report.add(kWheelRecord, record->place(), error.what());
    return std::nullopt;
  }
}

// Kernels are most of a wheel's bytes, and the checks of their packages have hashed them already.
class KernelHashes {
 public:
  explicit KernelHashes(std::span<const Operators> checked) {
    for (const Operators& operators : checked) {
      for (const Entry& file : operators.package().entries) {
        const auto* const kernel = operators.facts().of<KernelObject>(file);
        if (kernel != nullptr && file.patch == nullptr) {
          hashes_.emplace(bytes_of(file), kernel->sha256);
        }
      }
    }
  }

  bool confirm(const RecordRow* row, const Entry& member) const {
    const auto known = hashes_.find(bytes_of(member));
    return row != nullptr && known != hashes_.end() && row->describes(member.size, known->second);
  }

 private:
  using Place = std::tuple<const Content*, uint64_t, uint64_t>;
  static Place bytes_of(const Entry& file) { return {file.content.get(), file.offset, file.size}; }

  std::map<Place, std::string_view> hashes_;
};

void check_record(const Entries& members, const KernelHashes& kernels, const std::string& source,
                  Report& report) {
  const std::string info = wheel_info_folder(members);
  const std::optional<RecordRows> rows = rows_of_wheel(members, info, source, report);
  if (!rows) return;
  std::vector<const RecordRow*> row_of(members.size());
  const Entry* member = nullptr;
  for (const RecordRow& row : *rows) {
    member = find_entry_near(members, row.path, member);
    if (member != nullptr) {
      row_of[member - members.data()] = &row;
    } else if (!row.path.ends_with('/')) {
      report.add(kWheelRecord, {source, row.path},
                 format("RECORD lists {}, which is not in the wheel", row.path));
    }
  }
  parallel_for(members.size(), [&](size_t, size_t index) {
    const Entry& file = members[index];
    const RecordRow*& row = row_of[index];
    const std::string_view top = first_component(file.path);
    if (top.ends_with(".dist-info") && top != info) {
      report.add(kWheelRecord, {source, top},
                 format("it has both {} and {}, so pip refuses it", info, top));
    } else if (!is_record_or_signature(file.path, info) && !kernels.confirm(row, file)) {
      if (row != nullptr && row->has_strong_hash()) return;
      report.add(kWheelRecord, file.place(),
                 row == nullptr ? "RECORD does not list it" : "RECORD gives no SHA-256 for it");
    }
    row = nullptr;
  });
  // The rows that are left have yet to be compared with their files.
  const Pass pass{.step = "checking RECORD",
                  .wanted = [&](size_t index) { return row_of[index] != nullptr; }};
  for_each_file(members, pass, [&](const Visit& file) {
    if (row_of[file.index]->describes(file.bytes)) return;
    report.add(kWheelRecord, file.entry.place(), "its hash or its size differs from RECORD's");
  });
}

}  // namespace

void check_wheel_libraries(const WheelLibraries& libraries, const WheelName& name,
                           bool must_fit_tag, Report& report) {
  // A name often has one tag in two spellings, which need not be reported twice.
  std::set<std::tuple<std::optional<Platform>, std::string, bool>> promises;
  for (const std::string_view text : split(name.platform, ".")) {
    const PlatformTag tag(text);
    if (!promises.emplace(tag.cpu, tag.glibc, tag.is_for_musl).second) continue;
    check_tag(tag, name, libraries, must_fit_tag, report);
  }
  PythonCode code(libraries.members());
  for (const WheelLibrary& library : libraries.all()) {
    for (const WheelLibraries::Need& need : library.needs) check_need(library, need, code, report);
    if (!library.damage.empty() && library.role == Role::other &&
        (library.is_extension() || !library.may_be_meant)) {
      report.add(kWheelLibraryDamaged, library.member->place(), library.damage);
    }
  }
}

void check_wheel(std::span<const Package> packages, std::span<const Operators> checked,
                 const CheckOptions& options, Report& report) {
  const Package& first = packages.front();
  if (!first.wheel_members) return;
  const Entries& members = *first.wheel_members;
  const std::string& path = first.consulted.back();
  check_record(members, KernelHashes(checked), path, report);

  const WheelLibraries libraries(members, folders_in_wheel(packages));
  check_wheel_libraries(libraries, name_of_wheel(path, members), false, report);
  for (const WheelLibrary& library : libraries.all()) {
    if (library.role != Role::other || !library.damage.empty()) continue;
    check_glibc({library.member->place(), library.dynamic}, options.glibc, report);
    if (options.platform && platform_of_machine(library.dynamic.machine) != options.platform &&
        !has_twin_for(*options.platform, library, libraries)) {
      report.add(kHostCpu, library.member->place(),
                 format("it is built for {}, and not for {}", machine_name(library.dynamic.machine),
                        platform_name(*options.platform)));
    }
  }
}

}  // namespace opkg
