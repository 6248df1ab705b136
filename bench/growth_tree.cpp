// Writes a synthetic build tree of a given shape, not yet indexed. Its kernels are tiny, so that
// the work for each file is not hidden behind the work for each byte.
#include <iostream>

#include "synthetic.h"

namespace {

namespace fs = std::filesystem;

struct Shape {
  unsigned ops;
  unsigned kernels;  // of each op on each SoC, each for a signature of its own
  unsigned socs;
  unsigned headers;  // of APIs without kernels
  // Each kernel's JSON is that of its neighbour's keys, or has none, or has undeclared dtypes.
  bool is_faulty;
};

std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
  for (size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + replacement.size())) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

std::string kernel_json(const Shape& shape, const std::string& type, unsigned variant) {
  std::string json = synthetic::kernel_json(type, variant, "");
  if (!shape.is_faulty) return json;
  if (variant % 2 == 0) return replaced(json, synthetic::dtype_of(variant, 0).name, "qint8");
  if (variant % 4 == 3) return replaced(json, "simplifiedKey\"", "lost\"");
  return replaced(json, synthetic::kernel_keys(type, variant),
                  synthetic::kernel_keys(type, variant + 1));
}

void write_soc(const fs::path& kernel_folder, const Shape& shape, const std::string& soc,
               const std::vector<std::string>& types) {
  for (const std::string& type : types) {
    const fs::path folder = kernel_folder / "binary" / soc / synthetic::op_folder(type);
    for (unsigned variant = 0; variant < shape.kernels; ++variant) {
      const std::string name = synthetic::kernel_name(type, variant);
      synthetic::write_file(folder / (name + ".o"),
                            synthetic::kernel_object(soc, {name + "_0"}, soc));
      synthetic::write_file(folder / (name + ".json"), kernel_json(shape, type, variant));
    }
  }
  synthetic::write_file(kernel_folder / "tbe/op_info_cfg/ai_core" / synthetic::ops_info_path(soc),
                        synthetic::ops_info_json(types, shape.kernels));
}

// It imports as many symbols as the tree has kernels and headers.
std::string host_source(const Shape& shape, const std::vector<std::string>& types,
                        const std::vector<std::string>& apis) {
  std::string source = synthetic::host_source(types, apis);
  for (unsigned index = 0; index < (shape.ops * shape.kernels) + shape.headers; ++index) {
    const std::string name = "imported_from_the_toolkit_" + std::to_string(index);
    source.append("extern int ").append(name).append("; int* use_").append(name);
    source.append(" = &").append(name).append(";\n");
  }
  return source;
}

void write_tree(const fs::path& tree, const Shape& shape) {
  std::vector<std::string> apis;
  const auto write_header = [&](const std::string& type) {
    apis.push_back(type);
    synthetic::write_file(tree / "autogen" / ("aclnn_" + synthetic::op_folder(type) + ".h"),
                          synthetic::api_header(type));
  };
  std::vector<std::string> types;
  for (unsigned index = 0; index < shape.ops; ++index) {
    const std::string& type = types.emplace_back("GrowingOp" + std::to_string(index));
    write_header(type);
    synthetic::write_file(tree / "op_kernel/binary/dynamic" / (synthetic::op_folder(type) + ".py"),
                          "# The synthetic op " + type + "\n");
  }
  for (unsigned index = 0; index < shape.headers; ++index) {
    write_header("WithoutKernel" + std::to_string(index));
  }
  for (unsigned index = 0; index < shape.socs; ++index) {
    write_soc(tree / "op_kernel", shape, "soc" + std::to_string(index), types);
  }
  synthetic::write_file(tree / "op_host/host.c", host_source(shape, types, apis));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 6) {
    throw std::runtime_error("usage: growth_tree FOLDER OPS KERNELS SOCS HEADERS [faulty]");
  }
  const auto number = [&](int place) { return static_cast<unsigned>(std::stoul(argv[place])); };
  write_tree(argv[1], {number(2), number(3), number(4), number(5), argc > 6});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "growth_tree: " << error.what() << '\n';
  return 1;
}
