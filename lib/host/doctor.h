#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/search_order.h"
#include "host/toolkit.h"

namespace opkg {

struct DoctorOptions {
  std::string op;   // empty for none
  std::string soc;  // empty for any
  std::string toolkit;
  Strings libraries;
};

struct InstalledVendor {
  struct Op {
    Strings socs;         // those that it has kernels for
    Strings source_socs;  // those that it is only declared for, and is compiled on
  };

  std::string name;
  SearchPlace place;
  std::string compiler_version;
  std::string skipped_because;  // empty if the runtime uses it
  std::map<std::string, Op> ops;
  std::string asked_op;  // its own spelling of the op in question, if it has it
};

// A vendor that has the op in question.
struct Provider {
  enum class Verdict : uint8_t { wins, shadowed, lacks_soc, skipped };
  size_t vendor;
  Verdict verdict;
};

struct Diagnosis {
  std::optional<Toolkit> toolkit;
  std::string soc;                       // the one asked about, as its folders are named
  std::vector<InstalledVendor> vendors;  // in the runtime's search order
  std::vector<Provider> providers;       // the winner first
};

// Reads the environment and the installed packages, and changes nothing.
Diagnosis diagnose(const DoctorOptions& options, Report& report);

}  // namespace opkg
