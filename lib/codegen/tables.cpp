#include "codegen/tables.h"

#include "base/path.h"
#include "codegen/quote.h"
#include "codegen/template.h"

namespace opkg {
namespace {

TableFrame frame_of(std::string_view name, std::initializer_list<TemplateValue> values) {
  const Strings around = render_around(name, values);
  return {around.at(0), around.at(1)};
}

const std::string& table_types() {
  static const std::string types = render("table_types.h", {});
  return types;
}

// `#undef` refuses C++'s spelled-out operators, and warns about the compiler's own macros.
bool can_undefine(std::string_view name) {
  return !is_digit(name.front()) && name.front() != '_' &&
         !is_one_of(name, {"defined", "and", "and_eq", "bitand", "bitor", "compl", "not", "not_eq",
                           "or", "or_eq", "xor", "xor_eq", "REGISTER_OP_LIB"});
}

}  // namespace

void table_with_rows(std::string_view scope, std::string_view top_folder, const TableRows& rows,
                     const TableRow* manifest, const PieceSink& sink) {
  const Strings around = render_around(
      "table.h", {{"types", table_types()},
                  {"scope", scope},
                  {"declarations", kGap},
                  {"rows", kGap},
                  {"count", std::to_string(rows.count)},
                  {"manifest", manifest != nullptr ? manifest->symbol : "nullptr"},
                  {"manifest_size", std::to_string(manifest != nullptr ? manifest->size : 0)}});
  std::string line;
  const auto put_line = [&](std::initializer_list<std::string_view> parts) {
    line.clear();
    for (const std::string_view part : parts) line += part;
    sink(line);
  };
  const auto declare = [&](std::string_view symbol) {
    put_line({"extern const uint8_t ", symbol, "[];\n"});
  };
  sink(around.at(0));
  if (manifest != nullptr) declare(manifest->symbol);
  for (size_t index = 0; index < rows.count; ++index) {
    if (const TableRow row = rows.at(index); !row.is_repeat) declare(row.symbol);
  }
  sink(around.at(1));
  std::optional<std::string_view> folder;
  std::string quoted_folder;
  for (size_t index = 0; index < rows.count; ++index) {
    const TableRow row = rows.at(index);
    if (folder != parent_of(row.path)) {
      folder = parent_of(row.path);
      quoted_folder = cpp_string(join_path(top_folder, parent_of(row.path)));
    }
    put_line({"    {", cpp_string(name_of(row.path)), ", ", quoted_folder, ", ", row.symbol, ", ",
              std::to_string(row.size), "},\n"});
  }
  sink(around.at(2));
}

std::string table_in_archive(std::string_view scope, std::string_view root_symbol,
                             std::string_view edition) {
  return render(
      "archived_table.h",
      {{"types", table_types()}, {"scope", scope}, {"root", root_symbol}, {"edition", edition}});
}

TableFrame registry_source(std::string_view vendor) {
  return frame_of("registry.cpp",
                  {{"table", kGap},
                   {"vendor", vendor},
                   {"undefine_vendor", can_undefine(vendor) ? format("#undef {}", vendor) : ""}});
}

TableFrame ge_header() { return frame_of("ge_table.h", {{"table", kGap}}); }

std::string op_scope(std::string_view op_type) { return format("opkg_op_{}", op_type); }

TableFrame op_header(std::string_view op_type, const std::vector<SocSpan>& socs) {
  std::string spans;
  size_t first = 0;
  for (const SocSpan& span : socs) {
    spans += format("    {{{}, {}, {}}},\n", cpp_string(span.soc), first, span.count);
    first += span.count;
  }
  return frame_of("op_resource.h", {{"op", op_type}, {"table", kGap}, {"spans", spans}});
}

}  // namespace opkg
