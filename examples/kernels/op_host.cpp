// Where an op's tiling, shapes and API would be. It hands the per-op tables to the runtime, as
// the API code that CANN generates does.
#include "AddCustom_op_resource.h"
#include "MulCustom_op_resource.h"
#include "standin.h"

void standin_show_tables() {
  standin::take_op_tables(AddCustom_RESOURCES);
  standin::take_op_tables(MulCustom_RESOURCES);
}
