#include "codegen/tables.h"

#include <unordered_set>

#include "base/path.h"
#include "codegen/quote.h"
#include "codegen/template.h"

namespace opkg {
namespace {

std::string declaration(std::string_view symbol) {
  return format("extern const uint8_t {}[];\n", symbol);
}

std::string render_table(std::string_view scope, std::string_view top_folder,
                         const std::vector<TableRow>& rows, const TableRow* manifest) {
  std::string declarations = manifest != nullptr ? declaration(manifest->symbol) : "";
  std::string lines;
  std::unordered_set<std::string_view> declared(rows.size());
  for (const TableRow& row : rows) {
    if (declared.insert(row.symbol).second) declarations += declaration(row.symbol);
    lines += format("    {{{}, {}, {}, {}}},\n", cpp_string(name_of(row.path)),
                    cpp_string(join_path(top_folder, parent_of(row.path))), row.symbol, row.size);
  }
  static const std::string types = render("table_types.h", {});
  return render("table.h",
                {{"types", types},
                 {"scope", scope},
                 {"declarations", declarations},
                 {"rows", lines},
                 {"count", std::to_string(rows.size())},
                 {"manifest", manifest != nullptr ? manifest->symbol : "nullptr"},
                 {"manifest_size", std::to_string(manifest != nullptr ? manifest->size : 0)}});
}

// `#undef` refuses C++'s spelled-out operators, and warns about the compiler's own macros.
bool can_undefine(std::string_view name) {
  return !is_digit(name.front()) && name.front() != '_' &&
         !is_one_of(name, {"defined", "and", "and_eq", "bitand", "bitor", "compl", "not", "not_eq",
                           "or", "or_eq", "xor", "xor_eq", "REGISTER_OP_LIB"});
}

}  // namespace

PackageTable::PackageTable(std::string_view vendor, const std::vector<TableRow>& rows,
                           const TableRow& manifest)
    : vendor_(vendor), table_(render_table("opkg_package", vendor, rows, &manifest)) {}

std::string PackageTable::registry_source() const {
  return render("registry.cpp",
                {{"table", table_},
                 {"vendor", vendor_},
                 {"undefine_vendor", can_undefine(vendor_) ? format("#undef {}", vendor_) : ""}});
}

std::string PackageTable::ge_header() const { return render("ge_table.h", {{"table", table_}}); }

std::string op_header(std::string_view op_type, const std::vector<SocRows>& socs) {
  std::vector<TableRow> rows;
  std::string spans;
  for (const SocRows& soc : socs) {
    spans += format("    {{{}, {}, {}}},\n", cpp_string(soc.soc), rows.size(), soc.rows.size());
    rows.insert(rows.end(), soc.rows.begin(), soc.rows.end());
  }
  const std::string table = render_table(format("opkg_op_{}", op_type), "", rows, nullptr);
  return render("op_resource.h", {{"op", op_type}, {"table", table}, {"spans", spans}});
}

}  // namespace opkg
