// After an edit, the members that did not change come from the last archive.
#include <random>
#include <set>

#include "support/all.h"

namespace test {
namespace {

struct PackedTwoWays : WithTree {
  const std::string layout = each_layout();

  PackedTwoWays() {
    tree.op("Mul", k910b, 3).op("Mul", k310p, 3).source("shared.h", "shared");
    // Long enough that opkg trusts the inputs' stamps, as it does in real builds.
    ok("sleep 0.05; " + both("out"));
  }

  std::string pack(const std::string& folder) const {
    return format("opkg pack tree -o {0} -c {0}/base {1}", folder, layout);
  }
  std::string both(const std::string& folder) const {
    return format("{}; opkg kernels tree -o {} -l ON {}", pack(folder), folder, layout);
  }
  void require_clean_result() const {
    ok(format("rm -rf clean; {}; diff -r -x '*.state' out clean", both("clean")));
  }
};

}  // namespace

TEST_CASE_METHOD(PackedTwoWays, "reuse: no file of another op is opened, and yet each is checked") {
  ok("echo >> " + tree.kernel("Mul", ".o"));
  const std::string allowing = pack("out") + " --json --allow sha256-mismatch";
  const Strings findings = JsonReport(*this, "sleep 0.05; " + allowing).finding_ids();
  REQUIRE(opkg::has(findings, "sha256-mismatch"));

  tree.source("shared.h", "edited");
  const std::string traced = "ASAN_OPTIONS=detect_leaks=0 strace -f -qq -e trace=openat -o calls ";
  CHECK(JsonReport(*this, traced + allowing).finding_ids() == findings);
  CHECK_THAT(read("calls"), Contains("tree/op_kernel/binary/dynamic/shared.h") &&
                                !Contains("binary/ascend910b/mul/Mul"));
  refuses(pack("out"), {"sha256-mismatch"});
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: facts that a small edit has outdated are never used") {
  tree.source("large.h", std::string(size_t{4} << 20, 'a'));
  ok(pack("out") + "; cp out/.opkg-pack-facts.state facts");
  ok("sed -i 's/code of/CODE OF/' " + tree.kernel("Mul", ".o"));
  ok(format("sleep 0.05; {} --allow sha256-mismatch; cmp out/.opkg-pack-facts.state facts",
            pack("out")));

  // The kernel is now unchanged since the last run, but not since its facts were kept.
  tree.source("shared.h", "edited");
  refuses(pack("out"), {"sha256-mismatch"});
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: facts that cannot be read or kept cost only time") {
  const std::string harm = GENERATE("truncate -s 5", "truncate -s -1", "truncate -s +1",
                                    "sed -i s/Mul/Mol/", "f() { rm $1; mkdir $1; }; f");
  ok(harm + " out/.opkg-pack-facts.state");
  tree.op("Abs");
  ok("sleep 0.05; " + both("out"));
  require_clean_result();
  CHECK_THAT(ok(pack("out")), Contains("up to date"));
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: after any edit the findings are a clean run's", "[slow]") {
  const std::string object = tree.kernel("Mul", ".o");
  const std::string json = tree.kernel("Mul", ".json");
  const std::string flags = GENERATE("", " --strict");
  const auto findings = [&](const std::string& folder) {
    const Run result = run(pack(folder) + flags + " --json | sed -n '/\"findings\"/,/^  ]/p'");
    REQUIRE_THAT(result.out, Contains("findings"));
    return result.out;
  };
  std::set<std::string> seen;
  for (const std::string& edit : {
           "sed -i 's/code of/CODE OF/' " + object,
           R"(sed -i -E 's/("sha256": ")./\1x/' )" + json,
           "sed -i s/filePath/filePith/ " + json,
           "sed -i s/float16/int8/ " + json,
           "sed -i 's/Mul_5/Mol_5/g' " + object,
           "truncate -s 90 " + object,
           "cp " + tree.kernel("Mul", ".o", k310p) + " " + object,
           "printf shared.h > " + tree.binary() + "/dynamic/mul.py",
           "echo { > " + tree.binary() + "/dynamic/mul.py",
       }) {
    // Makes the edit, and then undoes it.
    for (const std::string& step :
         {"cp -a tree saved; " + edit, std::string("cp -r saved/. tree; rm -r saved")}) {
      INFO(step);
      ok(step + "; rm -rf clean");
      const std::string expected = findings("clean");
      CHECK(findings("out") == expected);
      seen.insert(expected);
    }
  }
  CHECK(seen.size() >= 6);
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: an archive that somebody changed gives nothing") {
  script("pack/edit_archive_in_place.sh");
  tree.source("shared.h", "edited");
  ok(both("out"));
  require_clean_result();
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: a failed read of the last archive changes nothing") {
  tree.source("shared.h", "edited");
  refuses(
      "ASAN_OPTIONS=detect_leaks=0 strace -f -qq -o /dev/null -P $PWD/out/libopregistry.a "
      "-e inject=pread64:error=EIO " +
          pack("out"),
      {"libopregistry.a", "Input/output error"});
}

TEST_CASE_METHOD(PackedTwoWays, "reuse: any run of edits gives a clean run's bytes") {
  std::mt19937 random(13);
  const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  for (int round = 0; round < 12; ++round) {
    INFO("round " << round);
    const std::string& soc = pick(2) == 0 ? k910b : k310p;
    const std::string name = format("{}.h", pick(4));
    switch (round % 4) {
      case 0:
        tree.op(pick(2) == 0 ? "Mul" : "Abs", soc, 3, std::string(pick(200), 's'));
        break;
      case 1:
        // The source gets the bytes of a file in another group, so that one of the two is a
        // duplicate.
        tree.source(name, read(tree.kernel("Mul", ".json", soc, pick(3))));
        break;
      case 2:
        tree.source(name, std::string(pick(3), 'x'));
        break;
      default:
        ok(format("chmod +x {0}/dynamic/shared.h; rm -f {0}/dynamic/{1}", tree.binary(), name));
    }
    ok(format("sleep 0.03; {} -j {}", both("out"), 1 + pick(3)));
    require_clean_result();
  }
}

}  // namespace test
