#pragma once

#include <map>
#include <set>

#include "host/toolkit.h"

// The ops and APIs that come with the toolkit.
namespace opkg {

// Each op type under <opp>/built-in with the SoCs that declare it, among `socs` if there are any.
std::map<std::string, Strings> built_in_ops(const std::string& opp_folder,
                                            const std::set<std::string>& socs);

// Each function that the toolkit's API libraries export or its headers declare, with that file.
std::map<std::string, std::string> built_in_apis(const Toolkit& toolkit);

}  // namespace opkg
