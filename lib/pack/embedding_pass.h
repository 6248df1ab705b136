#pragma once

#include "pack/embedding.h"
#include "pack/staging.h"

namespace opkg {

// Plans an embedding's archive, C++ and staged files in the transaction, and checks the package on
// the way. Gives the summary's contents and outputs.
JobSummary write_outputs(const Package& package, const Embedding& job, Rebuild& rebuild,
                         StagedTree& staged, Transaction& transaction, Report& findings);

}  // namespace opkg
