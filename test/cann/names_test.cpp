#include "cann/names.h"

#include "support/sandbox.h"

namespace test {

TEST_CASE("unit: op types and config names") {
  const std::string hash = "_1e04ee05ab491cc5ae9c3d5c9ee8950b";
  for (const std::string type : {"Add", "My_Op", "Conv_3", "Add_face"}) {
    CHECK(opkg::op_type_of(type + hash) == type);
    CHECK(opkg::op_type_of(type + hash + "_high_performance_1") == type);
    CHECK(opkg::op_type_of(type + "_1e04_relocatable") == type);
  }
  CHECK(opkg::op_type_of("Add") == "Add");
  CHECK(opkg::config_stems("NLLLoss") ==
        Strings{"nll_loss", "n_l_l_loss", "n_l_l_loss", "n_l_l_loss"});
  CHECK(opkg::config_stems("Conv3DV2") ==
        Strings{"conv3_dv2", "conv3_d_v2", "conv3d_v2", "conv_3d_v_2"});
}

}  // namespace test
