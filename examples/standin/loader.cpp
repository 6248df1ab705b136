// A stand-in for the CANN runtime. It loads libraries, calls the functions that they register,
// and writes the files of their tables under a folder. It runs no kernel.
#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "register/op_lib_register.h"
#include "standin.h"

namespace {

std::filesystem::path output_folder;
std::vector<std::pair<std::string, ge::OpLibRegister::OpLibInitFunc>> registered;

void write_range(const std::filesystem::path& path, const uint8_t* begin, const uint8_t* end) {
  if (reinterpret_cast<uintptr_t>(begin) % 64 != 0) {
    throw std::runtime_error(path.string() + " is not aligned");
  }
  // Older runtimes patch kernels in place. This faults if the kernel is read-only.
  const bool is_kernel =
      end - begin > 19 && begin[0] == 0x7f && begin[18] == 0x29 && begin[19] == 0x10;
  if (is_kernel) *const_cast<volatile uint8_t*>(begin) = begin[0];

  std::filesystem::create_directories((output_folder / path).parent_path());
  std::ofstream file(output_folder / path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(begin), end - begin);
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

void write_table(const std::filesystem::path& top, const ops::OpInfo& table) {
  for (const auto& [name, folder, begin, end] : table) {
    write_range(top / folder.GetString() / name.GetString(), begin, end);
  }
}

void load(const char* path) {
  // Global, so that two libraries would take each other's symbols if they exported any.
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  for (const auto& [vendor, init] : std::exchange(registered, {})) {
    ge::AscendString vendor_path;
    if (init(vendor_path) != 0) throw std::runtime_error("the registry of " + vendor + " failed");
    std::cout << "loaded " << vendor << " into " << vendor_path.GetString() << '\n';
  }
  if (void* const show = dlsym(library, "standin_show_tables")) {
    reinterpret_cast<void (*)()>(show)();
  }
}

}  // namespace

ge::AscendString::AscendString(const char* text) : text_(text) {}
const char* ge::AscendString::GetString() const { return text_.c_str(); }
bool ge::AscendString::operator<(const AscendString& other) const { return text_ < other.text_; }

ge::OpLibRegister::OpLibRegister(const char* vendor) : vendor_(vendor) {}

ge::OpLibRegister& ge::OpLibRegister::RegOpLibInit(OpLibInitFunc init) {
  registered.emplace_back(vendor_, init);
  return *this;
}

// NOLINTNEXTLINE(modernize-pass-by-value): the signature is CANN's.
ops::OpBinInfo::OpBinInfo(const std::string& vendor, const OpInfo& table)
    : vendor_(vendor), table_(table) {}

bool ops::OpBinInfo::Check(const std::string& library_path) {
  return library_path.front() == '/' &&
         !std::filesystem::equivalent(library_path, "/proc/self/exe");
}

uint32_t ops::OpBinInfo::Generate(ge::AscendString* vendor_path,
                                  const std::string& /*library_path*/) {
  write_table("", table_);
  *vendor_path = (output_folder / vendor_).c_str();
  return 0;
}

void standin::take_ge_table(const ops::OpInfo& table) { write_table("ge", table); }

void standin::take_op_tables(const std::map<ge::AscendString, OpResources>& ops) {
  for (const auto& [op, resources] : ops) {
    const auto& [host_functions, by_soc, tuning] = resources;
    if (host_functions != std::vector<void*>(2) || !tuning.empty()) {
      throw std::runtime_error("a per-op table has the wrong shape");
    }
    for (const auto& [soc, ranges] : by_soc) {
      const auto folder = std::filesystem::path("tables") / op.GetString() / soc.GetString();
      size_t index = 0;
      for (const auto& [begin, end] : ranges) {
        write_range(folder / std::to_string(index++), begin, end);
      }
    }
  }
}

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: loader OUTPUT_FOLDER LIBRARY...");
  output_folder = argv[1];
  for (int index = 2; index < argc; ++index) load(argv[index]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "loader: " << error.what() << '\n';
  return 1;
}
