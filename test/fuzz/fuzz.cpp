// One libFuzzer program for all of opkg's parsers. OPKG_FUZZ_PARSER chooses which.
#include <sys/mman.h>

#include <cstdlib>
#include <map>

#include "base/binary.h"
#include "base/disk.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/settings_file.h"
#include "cann/host_needs.h"
#include "cann/index_files.h"
#include "cann/kernel_entry.h"
#include "cann/lookup/call.h"
#include "check/checker.h"
#include "container/compression.h"
#include "doctor/log/causes.h"
#include "doctor/search_order.h"
#include "elfembed/elf_file.h"
#include "elfembed/manifest.h"
#include "elfembed/shared_object.h"
#include "output/build_state.h"
#include "source/build_tree.h"
#include "source/cann_table.h"
#include "source/source.h"
#include "toolkit/toolkit.h"

namespace opkg {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// A refusal is the right answer to most inputs.
void or_refused(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const FormatError&) {
    return;
  } catch (const Error&) {
    return;
  }
}

// For a step that must succeed, such as reading what opkg has just written. Without this, its
// refusal would pass for a refusal of the fuzzer's input.
void never_refused(const std::function<void()>& step) {
  bool has_finished = false;
  or_refused([&] {
    step();
    has_finished = true;
  });
  require(has_finished);
}

// Ends the input with a valid digest, so that the reader goes on to parse the damaged record.
std::string sealed(Bytes input) {
  BinaryWriter out;
  out.raw(input.substr(0, input.size() - std::min(input.size(), sizeof(Digest))));
  return std::move(out).sealed();
}

// Installers, tars, zips, archives and libraries, then every check on what they hold.
void fuzz_source(Bytes input) {
  const File file(memfd_create("input", 0), "input");
  file.write_at(0, input);
  for (const Package& package : open_source(format("/proc/self/fd/{}", file.descriptor()))) {
    require(package.vendor.empty() ||
            (is_confined_path(package.vendor) && !contains(package.vendor, "/")));
    for (const Entry& entry : package.entries) {
      require(is_confined_path(entry.path) && !entry.link_target.starts_with('/'));
    }
    Report report;
    check_package(package, {}, report);
  }
}

// The first piece of what the data holds, or nothing if it is refused.
std::optional<std::string> decompressed(const Compression& compression, Bytes data, size_t step) {
  std::optional<std::string> result;
  or_refused([&] {
    Decompressor decompressor(compression, [&] {
      const Bytes part = data.substr(0, step);
      data.remove_prefix(part.size());
      return part;
    });
    result = decompressor.next();
  });
  return result;
}

// The outcome must not depend on how the input arrives.
void fuzz_compression(Bytes input) {
  const Compression* const compression = compression_of(input);
  if (compression == nullptr) return;
  const auto at_once = decompressed(*compression, input, input.size());
  const auto in_steps = decompressed(*compression, input, 3);
  // One run may refuse alone, because it has read ahead to damage that lies past the first piece.
  require(!at_once || !in_steps || at_once == in_steps);
}

void fuzz_json(Bytes input) {
  const Json json = Json::parse(input);
  const std::string printed = json.dump(1);
  never_refused([&] { require(Json::parse(printed).dump(1) == printed); });
  // A refusal by one reader must not keep the input from the others.
  or_refused([&] { read_kernel_json(input); });
  or_refused([&] { read_op_config(input); });
  or_refused([&] { read_summary(input); });
  or_refused([&] {
    for (const Declaration& op : read_ops_info(input).ops) calls_of({.declaration = &op});
  });
  or_refused([&] { read_aicpu_config(input); });
  const IndexedKernel kernel = index_kernel(json, "soc", "op/a.json", 0, true);
  render_op_config({&kernel});
  render_summary({&kernel});
}

void fuzz_kernel(Bytes input) {
  std::vector<char> copy(input.begin(), input.end());
  SharedObject::clear_runpath(copy);
  or_refused([&] { elf_section(input, ".text"); });
  choose_kernel_name(examine_kernel(input), "name", "");
}

void fuzz_header(Bytes input) {
  Strings names;
  for (const Prototype& function : read_api_header(input).functions) {
    require(function.name.starts_with("aclnn") && contains(function.text(), function.name));
    names.push_back(function.name);
  }
  never_refused([&] {
    require(without_prototypes(input, {}) == input);
    require(names.empty() || without_prototypes(input, names) != input);
  });
}

void fuzz_library(Bytes input) {
  const DynamicLibrary library = read_dynamic_library(input);
  for (const std::string& name : library.exports) require(library.has_export(name));
  glibc_needed_by(library);
}

void fuzz_manifest(Bytes input) {
  for (const ManifestFile& file : decode_manifest(sealed(input)).files) {
    require(is_confined_path(file.path));
  }
}

void fuzz_state(Bytes input) {
  const std::string bytes = sealed(input);
  if (const auto state = decode_state(bytes)) require(encode_state(*state).size() == bytes.size());
}

void fuzz_text(Bytes input) {
  require(std::ranges::none_of(printable(input), is_control));
  const SettingsFile settings(input);
  is_compiler_accepted(settings.value("version"), settings.value("required_opp_abi_version"));
  for (const CannTableRow& row : parse_cann_table(input)) require(is_confined_path(row.path));
}

// The install script of a small build tree. The tree is in memory, so no script reaches the disk.
void fuzz_cmake(Bytes input) {
  Scan tree;
  for (const char* const path : {"CMakeLists.txt", "src/a.cpp", "build/k/binary/soc/op/a.o",
                                 "build/k/tbe/op_info_cfg/ai_core/soc/a.json", "build/lib.so"}) {
    tree.files.push_back(generated_entry(path, path));
  }
  tree.files.push_back(
      generated_entry("build/CMakeCache.txt",
                      "CMAKE_CACHEFILE_DIR:INTERNAL=/p/build\nCMAKE_HOME_DIRECTORY:INTERNAL=/p\n"));
  tree.files.push_back(generated_entry("build/cmake_install.cmake", std::string(input)));
  sort_by_path(tree.files);
  for (const Package& package : read_build_tree(tree, "tree", {})) {
    require(is_confined_path(package.vendor) && !contains(package.vendor, "/"));
    for (const Entry& entry : package.entries) require(is_confined_path(entry.path));
    for (const Entry& entry : package.installer_files) require(is_confined_path(entry.path));
  }
}

// Reads the input as a log, and also as a config.ini.
void fuzz_log(Bytes input) {
  LogReader reader;
  reader.take(input);
  const std::vector<Clue> clues = join_clues(std::move(reader).finish().clues, "");
  for (const Clue& clue : clues) require(clue.line > 0 && !contains(clue.text, "\n"));
  read_priority(input);
}

using Parser = void (*)(Bytes);

Parser chosen_parser() {
  set_worker_count(1);
  limits.entries = 2000;
  limits.unpacked_bytes = uint64_t{4} << 20;
  const std::map<std::string, Parser> parsers = {
      {"source", fuzz_source}, {"zip", fuzz_source},      {"compression", fuzz_compression},
      {"json", fuzz_json},     {"kernel", fuzz_kernel},   {"manifest", fuzz_manifest},
      {"state", fuzz_state},   {"text", fuzz_text},       {"cmake", fuzz_cmake},
      {"header", fuzz_header}, {"library", fuzz_library}, {"log", fuzz_log}};
  return parsers.at(environment("OPKG_FUZZ_PARSER"));
}

}  // namespace
}  // namespace opkg

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const opkg::Parser parse = opkg::chosen_parser();
  opkg::or_refused([&] { parse({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
