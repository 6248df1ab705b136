#pragma once

#include "command.h"
#include "pack/job_summary.h"
#include "terminal.h"
#include "text_layout.h"

// Summaries, as text and as JSON.
namespace opkg {

Json platform_json(std::optional<Platform> platform);
Json aicpu_json(const AicpuOp& op);

// "customize: 2 ops, 8 kernels for ascend910b; 21 files, 96.0 KiB"
std::string contents_line(const PackageSummary& summary);
Json contents_json(const PackageSummary& summary);

// Puts the changes in the outcome, and in its JSON as "changed".
void add_changes(const std::vector<ChangedPath>& changes, Outcome& outcome);

// For pack, kernels and bundle.
Outcome written_outcome(const JobSummary& summary, const Arguments& arguments,
                        const Report& report);

// Adds the lines, if there are any, with an empty one before them.
void add_paragraph(Strings paragraph, Strings& lines);

Strings note_lines(Strings notes);

}  // namespace opkg
