// A stand-in for the Ascend compiler. Each <OpType>.txt becomes one synthetic kernel, whose code is
// that text, in a kernel folder laid out as CANN's build leaves it before indexing.
#include <iostream>
#include <sstream>

#include "synthetic.h"

namespace {

void compile(const std::filesystem::path& source, const std::string& soc,
             const std::filesystem::path& binary) {
  std::stringstream code;
  if (!(code << std::ifstream(source).rdbuf())) {
    throw std::runtime_error("cannot read " + source.string());
  }
  const std::string type = source.stem().string();
  const std::string name = synthetic::kernel_name(type, 0);
  const std::string folder = synthetic::op_folder(type);
  synthetic::write_file(binary / soc / folder / (name + ".o"),
                        synthetic::kernel_object(soc + ": " + code.str(), {name + "_0"}, soc));
  synthetic::write_file(binary / soc / folder / (name + ".json"),
                        synthetic::kernel_json(type, 0, ""));
  synthetic::write_file(binary / "dynamic" / (folder + ".cpp"), "// " + code.str());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: fake_compiler KERNEL_FOLDER SOC OpType.txt...");
  const std::filesystem::path kernel_folder = argv[1];
  const std::string soc = argv[2];
  std::vector<std::string> types;
  for (int index = 3; index < argc; ++index) {
    compile(argv[index], soc, kernel_folder / "binary");
    types.push_back(std::filesystem::path(argv[index]).stem().string());
  }
  synthetic::write_file(kernel_folder / "tbe/op_info_cfg/ai_core" / synthetic::ops_info_path(soc),
                        synthetic::ops_info_json(types));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "fake_compiler: " << error.what() << '\n';
  return 1;
}
