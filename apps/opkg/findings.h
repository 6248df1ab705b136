#pragma once

#include "command.h"
#include "terminal.h"

// Findings, as text and as JSON. The text has two readers. A person at a terminal gets short paths
// on lines of their own. A pipe or a file gets each finding's level, whole path and id on one line,
// for grep.
namespace opkg {

enum class Detail : uint8_t { errors_only, usual, all };

void print_findings(const Report& report, Stream stream, Detail detail);
Json findings_json(const Report& report);

// What is wrong, as a sentence that can stand before the file's path.
std::string problem_text(const Finding& finding);
// "where: " and that path, which is shortened to fit a terminal.
std::string place_text(const Finding& finding, Stream stream);

}  // namespace opkg
