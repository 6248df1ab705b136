#include "base/disk.h"
#include "base/path.h"
#include "support/all.h"

namespace test {
namespace {

const std::string kIndex = "opkg index -p ascend910b -s ascend910b";
const std::string kHash = "_0123456789abcdef0123456789abcdef";

struct Kernels : Sandbox {
  void add(const std::string& folder, const std::string& name,
           const std::string& top = R"("coreType": "AiCore")",
           const std::string& support = R"("simplifiedKey": ["Op/k"])") const {
    write(format("{}/{}.json", folder, name),
          format(R"({{"binFileName": "{}", "binFileSuffix": ".o", {}, "supportInfo": {{{}}}}})",
                 name, top, support));
  }
  JsonReport json(const std::string& path) const { return {*this, "cat " + path}; }
};

}  // namespace

TEST_CASE_METHOD(Sandbox, "index: real kernels give the files that shipped with them") {
  const auto [name, soc] = GENERATE(
      table<std::string, std::string>({{"gelu", k910b}, {"mmrotate", k310p}, {"nllloss", k910b}}));
  if (!opkg::is_folder(SOURCE_FOLDER "/../shared/data/index/" + name)) {
    skip("../shared/data/index is absent");
    return;
  }
  ok(
      format("cp -r --no-preserve=mode $SOURCE/../shared/data/index/{0} real && opkg index -p "
             "real/{1} -s {1} -o out",
             name, soc));
  require_same(files("out"), files("real/expected"));
  // CANN indexed these already, so only the old layout's filePath may change.
  if (name == "nllloss") {
    ok("sed -i 's|\"ascend910b/nll_loss|\"ascend910b/bin/nll_loss|' real/*/*/*.json");
  }
  ok(format("diff -r real $SOURCE/../shared/data/index/{}", name));
}

TEST_CASE_METHOD(Kernels,
                 "index: the summary keeps an empty list of attributes, and a config none") {
  add("ascend910b/op", "Op" + kHash, R"("coreType": "AiCore")",
      R"("simplifiedKey": ["Op/k"], "attrs": [])");
  ok(kIndex);
  CHECK_THAT(read("ascend910b/binary_info_config.json"), Contains(R"("attrs": [])"));
  CHECK_THAT(read("ascend910b/op.json"), !Contains("attrs"));
}

TEST_CASE_METHOD(Kernels, "index: every key is copied, translated or dropped as CANN does") {
  add("ascend910b/my_op", "MyOp" + kHash,
      R"("filePath": "stale", "coreType": "MIX", "taskRation": "tilingKey")",
      R"("optionalOutputMode": "o", "deterministic": null, "attrs": [{"name": "é😀", "mode": null, "value": [1e15, 1e16, 1.50, -0, 1e-5, Infinity]}],)"
      R"("inputs": [null, [{"name": "x", "dtype_match_mode": "DtypeByte", "format_match_mode": "FormatDefault"}, {}],)"
      R"({"index": 1, "format_match_mode": "Other"}], "simplifiedKey": "MyOp/k", "int64Mode": false)");
  ok(kIndex);
  CHECK(
      ok("tr -d ' \\n' < ascend910b/my_op.json") ==
      R"({"binList":[{"int64Mode":false,"simplifiedKey":"MyOp/k","staticKey":null,"inputs":[null,[{"name":"x",)"
      R"("dtype_match_mode":"DtypeByte","format_match_mode":"FormatDefault"},{}],{"index":1,"format_match_mode":"Other"}],)"
      R"("outputs":null,"attrs":[{"name":"\u00e9\ud83d\ude00","mode":null,"value":[1000000000000000.0,1e+16,1.5,0,1e-05,Infinity]}],)"
      R"("optionalOutputMode":"o","binInfo":{"jsonFilePath":"ascend910b/my_op/MyOp)" +
          kHash + R"(.json"}}]})");
  CHECK(
      ok("tr -d ' \\n' < ascend910b/binary_info_config.json") ==
      R"({"MyOp":{"dynamicRankSupport":true,"optionalOutputMode":"o","params":{"inputs":[[{"name":"x","dtypeMode":"bit",)"
      R"("formatMode":"nd_agnostic"}],{"index":1,"formatMode":"Other"}],"outputs":null,"attrs":[{"name":"\u00e9\ud83d\ude00"}]},)"
      R"("binaryList":[{"coreType":0,"simplifiedKey":"MyOp/k","multiKernelType":1,"binPath":"ascend910b/my_op/MyOp)" +
          kHash + R"(.o","jsonPath":"ascend910b/my_op/MyOp)" + kHash + R"(.json"}]}})");
  CHECK_THAT(read("ascend910b/my_op/MyOp" + kHash + ".json"),
             Contains("\".o\",\n \"filePath\": \"ascend910b/my_op/MyOp" + kHash +
                      ".json\",\n \"coreType\""));
}

TEST_CASE_METHOD(Kernels, "index: op types with underscores, digits and runs of capitals") {
  for (const std::string& type : Strings{"My_Op", "Conv3D_v2", "NLLLoss"}) {
    add("ascend910b/" + type, type + kHash + "_high_performance", R"("coreType": "AiCore")",
        format(R"("simplifiedKey": ["{}/k"])", type));
  }
  ok(kIndex);
  for (const char* type : {"My_Op", "Conv3D_v2", "NLLLoss"}) {
    CHECK(json("ascend910b/binary_info_config.json")[format("/{}/binaryList/0/coreType", type)] ==
          "1");
  }
}

TEST_CASE_METHOD(Kernels, "index: a missing or unknown coreType is refused, except on ascend310b") {
  const std::string top = GENERATE(R"("x": 1)", R"("coreType": "Cube")");
  add("ascend910b/good", "Good" + kHash, R"("coreType": "AiCore")",
      R"("simplifiedKey": ["Good/k"])");
  add("ascend910b/op", "Op" + kHash, top);
  refuses(kIndex, {"op/Op" + kHash + ".json", "coreType"});
  ok("mv ascend910b ascend310b && opkg index -p ascend310b -s ascend310b");
  CHECK(json("ascend310b/binary_info_config.json")["/Op/binaryList/0/coreType"] == "-1");
}

TEST_CASE_METHOD(Kernels, "index: an empty op folder and broken JSON are refused") {
  add("ascend910b/op", "Op" + kHash);
  ok("mkdir ascend910b/failed");
  for (const char* flag : {"", " --skip-error", " --skip-error="}) {
    refuses(kIndex + flag, {"ascend910b/failed", "empty"});
  }
  CHECK_THAT(ok(kIndex + " --skip-error ON"),
             Contains("warning: this op folder is empty; where: ascend910b/failed"));
  ok("rmdir ascend910b/failed");
  write("ascend910b/op/cut.json", "{\"binFileName\": ");
  add("ascend910b/op", "Odd" + kHash, R"("coreType": "MIX")",
      R"("simplifiedKey": "k", "inputs": 3)");
  refuses(kIndex + " -o new", {"cut.json", "cut short", "Odd" + kHash, "not a list"});
}

TEST_CASE_METHOD(Kernels, "index: a rerun writes nothing, and a removed op leaves no trace") {
  add("ascend910b/one", "One" + kHash);
  write("ascend910b/one/notes.json", "[1, 2]");
  ok(kIndex);
  const Files clean = files("ascend910b");
  CHECK(clean.size() == 4);
  CHECK(clean.at("one/notes.json") == "[1, 2]");
  const std::string before = stamps("ascend910b");
  ok(kIndex);
  CHECK(stamps("ascend910b") == before);

  add("ascend910b/two", "Two" + kHash);
  ok(kIndex);
  ok("rm -r ascend910b/two; echo damaged > ascend910b/one.json");
  ok("touch ascend910b/one/.opkg-tmp-1-1-0-0-0-$(stat -c %i ascend910b)");
  ok(kIndex);
  require_same(files("ascend910b"), clean);
}

TEST_CASE_METHOD(Kernels, "index: the ranges, and --skip-binary-info-config") {
  add("ascend910b/op", "Op" + kHash, R"("coreType": "AiCore")", "");
  add("ascend910b/op", "Op" + kHash + "_relocatable");
  const std::string untouched = stamps("ascend910b");
  const auto written = [&](const std::string& flags) {
    return ok(format("rm -rf out && {} -q -o out {} && ls -A out | xargs", kIndex, flags));
  };
  CHECK(written("--op-range relocatable") == "relocatable_kernel_info_config.json\n");
  CHECK(stamps("ascend910b") == untouched);
  CHECK(written("--op-range normal") == "binary_info_config.json op.json\n");
  CHECK(read("out/binary_info_config.json") == "{}");
  CHECK(written("--skip-binary-info-config") == "op.json\n");
  CHECK(written("") == "binary_info_config.json op.json relocatable_kernel_info_config.json\n");
  CHECK_THAT(read("out/op.json"), !Contains("relocatable"));
  ok("rm -r ascend910b/op");
  CHECK(written("") == "\n");
}

TEST_CASE_METHOD(Kernels, "index: filePath starts at the SoC's own folder") {
  add("ascend910b/build/ascend910b/bin/op", "Op" + kHash);
  ok("cd ascend910b/build/ascend910b && chmod 640 bin/op/* && opkg index -p bin/ -s ascend910b");
  CHECK(json("ascend910b/build/ascend910b/bin/op/*")["/filePath"] ==
        "ascend910b/bin/op/Op" + kHash + ".json");
  CHECK(ok("stat -c %a ascend910b/build/ascend910b/bin/op/*") == "640\n");
}

TEST_CASE_METHOD(Kernels, "index: the wrong folder or SoC is refused") {
  add("binary/ascend910b/op", "Op" + kHash);
  ok("opkg index binary/ascend910b -s ascend910b -o binary/config/ascend910b");
  refuses("opkg index binary/config/ascend910b -s ascend910b", {"not its kernels"});
  refuses("opkg index binary -s ascend910b", {"not the folder of the SoC"});
  for (const char* soc : {"ascend310p", "Ascend910B"}) {
    refuses(format("opkg index binary/ascend910b -s {}", soc), {soc});
  }
}

TEST_CASE_METHOD(Sandbox, "index: it replaces neither a user's JSON nor another SoC's index") {
  Tree tree(*this);
  tree.op("AddCustom", k910b).op("AddCustom", k310p);
  const auto index = [&](const std::string& soc, const char* output) {
    return format("opkg index {0}/{1} -s {1} -o {2}", tree.binary(), soc, output);
  };
  write("project/add_custom.json", R"([{"op": "AddCustom"}])");
  refuses(index(k910b, "project"), {"project/add_custom.json", "not an index file"});
  ok(index(k910b, "shared") + "; " + index(k910b, "shared"));
  refuses(index(k310p, "shared"), {"shared/add_custom.json", "another SoC"});
}

TEST_CASE_METHOD(Kernels, "index: only the SoC's own config folder loses a removed op's config") {
  add("ascend910b/one", "One" + kHash);
  add("ascend910b/two", "Two" + kHash);
  const std::string both = format("{0} -o config/ascend910b -v && {0} -o elsewhere", kIndex);
  CHECK_THAT(ok(both + " && rm -r ascend910b/two && " + both),
             Contains("removed config/ascend910b/two.json"));
  CHECK(exists("elsewhere/two.json"));
}

TEST_CASE_METHOD(Kernels, "index: a linked JSON stays a link") {
  add("store", "Op" + kHash);
  ok("mkdir -p ascend910b/op; ln -s $PWD/store/* ascend910b/op/ && " + kIndex);
  ok("test -L ascend910b/op/Op* && grep filePath store/*");
}

TEST_CASE_METHOD(Sandbox, "index: a kernel that cannot be indexed stops the job, by name") {
  const auto [damage, cause] = GENERATE(table<std::string, std::string>({
      {"sed -i s/binFileName/binFilename/ $K.json", "no binFileName"},
      {"sed -i s/supportInfo/support_info/ $K.json", "no supportInfo"},
      {"echo {} > $K.json", "no JSON"},
      {"echo [] > $K.json", "no JSON"},
      {"rm $K.json", "no JSON"},
      {"mv $K.json $K.json.bak", "no JSON"},
      {"mv $K.o $K.O", "no JSON"},
      {"mv $K.* ..", "no JSON"},
      {"mkdir sub; mv $K.* sub", "subfolder"},
      {"mkdir sub; mv Add* sub", "subfolder"},
  }));
  Tree tree(*this);
  tree.op("AddCustom", k910b, 2);
  const std::string name(opkg::stem_of(tree.kernel("AddCustom", ".o")));
  ok(format("rm -r {}/config", tree.binary()));
  ok(format("cd {}/ascend910b/add_custom; K={}; {}", tree.binary(), name, damage));
  refuses(format("opkg index {}/ascend910b -s ascend910b", tree.binary()), {name, cause});
  refuses("opkg kernels tree -o out", {name, cause});
}

TEST_CASE_METHOD(Kernels, "index: a JSON is refused under a name that the summary would not give") {
  add("ascend910b/op", "Op" + kHash);
  const std::string name = GENERATE("Op" + kHash + ".JSON", std::string("copy.json"));
  ok("mv ascend910b/op/* ascend910b/op/" + name);
  refuses(kIndex, {name, "looks for it as Op" + kHash + ".json"});
}

TEST_CASE_METHOD(Kernels, "index: what builds leave is passed over, and any doubt is named") {
  add("ascend910b/op", "Op" + kHash);
  script("pack/scatter_leftovers.sh");
  write("ascend910b/op/Opwk.json", R"({"workspace": {}})");
  write("ascend910b/gen/Op_param.json", R"({"op_type": "Op"})");
  write("ascend910b/op/Op_relocatable.o", "");
  CHECK_THAT(ok(kIndex + " --op-range normal"), !Contains("warning"));
  refuses(kIndex, {"Op_relocatable.o"});

  add("ascend910b", "Top" + kHash);
  add("ascend910b/.old", "Hidden" + kHash);
  add("ascend910b/op", "Keyless" + kHash, R"("coreType": "AiCore")", "");
  write("ascend910b/op/notes.json", "{}");
  CHECK_THAT(ok(kIndex + " --op-range normal"), Contains("Top_") && Contains("Hidden_") &&
                                                    Contains("Keyless_") && Contains("notes.json"));
}

}  // namespace test
