#include "source/source.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "check/checks.h"
#include "container/gzip.h"
#include "container/installer.h"
#include "container/makeself.h"
#include "elfembed/elf_file.h"
#include "source/binary_folder.h"
#include "source/build_tree.h"
#include "source/embedded_source.h"
#include "source/kinds.h"
#include "source/loose_kernels.h"
#include "source/vendor_tree.h"

namespace opkg {
namespace {

std::vector<Package> only(std::optional<Package> package) {
  std::vector<Package> packages;
  if (package) packages.push_back(std::move(*package));
  return packages;
}

// A build tree, or the project above it, may hold an op_impl/ or a staged copy of its package.
// So it is looked for first, unless the folder is plainly a package's own.
bool may_hold_build_tree(const std::string& folder) {
  const auto holds = [&](const char* name) { return exists(join_path(folder, name)); };
  return holds("CMakeCache.txt") || holds("op_kernel") || holds("ascendc_kernels") ||
         (name_of(folder) != "vendors" && !holds("packages/vendors") && !is_vendor_folder(folder));
}

std::vector<Package> open_folder(const std::string& folder, const ReadOptions& options) {
  const bool build_first = !options.kernel_folder.empty() || may_hold_build_tree(folder);
  std::vector<Package> packages;
  if (build_first) packages = only(read_build_tree(folder, options));
  if (packages.empty()) packages = read_vendor_trees(folder, options);
  if (packages.empty() && !build_first) packages = only(read_build_tree(folder, options));
  if (packages.empty()) packages = only(read_loose_kernels(folder));
  if (!packages.empty()) return packages;
  throw Error(folder,
              format("found no operator package: looked for */{}/ and op_kernel/binary/ (a build "
                     "tree), op_impl/ here or under vendors/ or packages/vendors/ (a vendor tree), "
                     "and kernels with their JSON",
                     kOpInfoMarker),
              "name the build folder, usually build_out; -k names its kernel folder");
}

std::vector<Package> open_tar(const File& file, FileSpan span, const Traits& traits) {
  std::vector<Package> packages = vendors_in_archive(read_tar(file, span), traits, file.name());
  if (!packages.empty()) return packages;
  throw Error(file.name(),
              "it holds no operator package: no folder in it has op_impl/, op_proto/ or op_api/");
}

std::vector<Package> open_installer(const File& file) {
  const FileSpan payload = find_installer_payload(file);
  std::vector<Package> packages = open_tar(file, payload, kinds::kInstaller);
  if (is_damaged_header(file.read_at(0, payload.offset))) {
    packages.front().findings.push_back(
        Report::finding(kInstallScriptDamaged, {file.name()},
                        "its script is damaged or edited, or a newer opkg wrote it",
                        "get the installer again, or write it anew with `opkg bundle`"));
  }
  return packages;
}

std::vector<Package> open_file(const std::string& path) {
  const auto file = std::make_shared<const File>(File::open(path));
  const std::string head = file->read_at(0, 512);
  if (without_bom(head).starts_with("#!")) {
    if (!head.starts_with("#!")) {
      throw FormatError("the installer is damaged: an editor saved it with a BOM");
    }
    return open_installer(*file);
  }
  if (has_gzip_magic(head) || has_tar_magic(head) || !foreign_compression(head).empty()) {
    return open_tar(*file, {0, file->stamp().size}, kinds::kTar);
  }
  if (head.starts_with("!<")) return open_archive(file);

  const auto elf = elf_header(head);
  std::vector<Package> packages;
  if (elf && platform_of_machine(elf->machine)) packages = open_library(file);
  if (packages.empty()) packages = only(read_loose_kernels(path));
  if (!packages.empty()) return packages;
  if (has_elf_magic(head)) {
    throw Error(
        path,
        elf ? "it is an ELF file, but holds no operator package that opkg packed"
            : "it is cut short",
        "a library must be linked with opkg's custom_op_registry_V2.cpp and libopregistry.a");
  }
  const std::string impostor = impostor_description(head);
  if (impostor.empty()) {
    throw Error(path,
                "not an operator package: it is no installer, tar, tar.gz, archive or library");
  }
  throw Error(path, format("not an operator package: {}", impostor),
              contains(impostor, "LFS") ? "run `git lfs pull`" : "download or copy it again");
}

}  // namespace

std::vector<Package> open_source(const std::string& path, const ReadOptions& options) {
  const std::string source = without_final_slash(path);
  if (is_folder(source)) return open_folder(source, options);
  if (!find_stamp(source)) throw Error(source, "cannot read it: No such file or directory");
  if (!is_file(source)) throw Error(source, "it is neither a folder nor a regular file");
  std::vector<Package> packages = parsing(source, [&] { return open_file(source); });
  for (Package& package : packages) package.consulted.push_back(source);
  return packages;
}

}  // namespace opkg
