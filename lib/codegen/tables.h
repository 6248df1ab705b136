#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opkg {

struct TableRow {
  std::string_view path;
  std::string symbol;
  uint64_t size;
};

// The table that the registry source and the GE header both hold.
class PackageTable {
 public:
  // `manifest.path` is not used.
  PackageTable(std::string_view vendor, const std::vector<TableRow>& rows,
               const TableRow& manifest);

  std::string registry_source() const;
  std::string ge_header() const;

 private:
  std::string vendor_;
  std::string table_;
};

struct SocRows {
  std::string soc;
  std::vector<TableRow> rows;
};

// <Op>_op_resource.h. The op type must be fit for an identifier.
std::string op_header(std::string_view op_type, const std::vector<SocRows>& socs);

}  // namespace opkg
