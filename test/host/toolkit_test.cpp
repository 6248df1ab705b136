// `opkg env` and `opkg doctor`, on made-up toolkits.
#include "host/toolkit.h"

#include "base/disk.h"
#include "support/all.h"

namespace test {
namespace {

struct Machine : Sandbox {
  void toolkit(const std::string& home, const std::string& version,
               const std::string& cpu = "aarch64") const {
    write(format("{}/{}-linux/ascend_toolkit_install.info", home, cpu),
          format("innerversion=V100R001\nversion={}\n", version));
    write(home + "/compiler/version.info",
          "Version=7.7.0.1.238\nrequired_opp_abi_version=\">=6.3, <=7.7\"\n");
  }

  void install(const std::string& vendor, const std::string& flags, const Strings& socs,
               const std::string& op = "AddCustom") const {
    Tree tree(*this, "tree_" + vendor);
    for (const std::string& soc : socs) tree.op(op, soc);
    tree.host(kHostCpu);
    ok(format(
        "opkg bundle tree_{0} -n {0} -o {0}.run && ASCEND_OPP_PATH=$PWD/cann/opp sh {0}.run {1}",
        vendor, flags));
  }

  JsonReport doctor(const std::string& variables, const std::string& flags, int exit_code) const {
    return {*this,
            format("export ASCEND_HOME_PATH=$PWD/cann ASCEND_OPP_PATH=$PWD/cann/opp\n"
                   "export LD_LIBRARY_PATH=$(find $PWD -path '*/op_api/lib' -printf %p:)\n{} opkg "
                   "doctor --json {}",
                   variables, flags),
            exit_code};
  }
};

bool has_real_toolkit() {
  if (opkg::exists("/usr/local/Ascend")) {
    skip("this machine has a real toolkit, which would be found");
  }
  return was_skipped;
}

}  // namespace

TEST_CASE_METHOD(Machine, "env: the standard places, in both layouts") {
  if (has_real_toolkit()) return;
  const auto chosen = [&] {
    const JsonReport report(*this, "opkg env --json");
    return report["/home"].substr(path("home/Ascend/").size()) + " " + report["/version"];
  };
  for (const char* version : {"8.0.RC3", "8.0.0", "8.0.0.alpha001", "7.0.0"}) {
    toolkit(format("home/Ascend/ascend-toolkit/{}", version), version);
  }
  CHECK(chosen() == "ascend-toolkit/8.0.0 8.0.0");
  write("home/Ascend/ascend-toolkit/latest/version.cfg",
        "# version: 1.0\ntoolkit_running_version=[7.7.0.1.238:8.1.RC1]\n");
  CHECK(chosen() == "ascend-toolkit/latest 8.1.RC1");
  write("home/Ascend/cann-8.5.0/share/info/runtime/version.info", "Version=8.5.0\n");
  ok("ln -s cann-8.5.0 home/Ascend/cann");
  CHECK(chosen() == "cann 8.5.0");
  CHECK(JsonReport(*this, "opkg env --json").each("/others", "version") ==
        Strings{"8.1.RC1", "8.0.0", "8.0.0.alpha001", "8.0.RC3", "7.0.0"});
  CHECK_THAT(ok("opkg env"), Contains("chosen because") && Contains("also found"));
}

TEST_CASE_METHOD(Machine, "env: what the user names wins, and never falls back") {
  toolkit("home/Ascend/cann", "8.5.0");
  toolkit("a", "8.2.RC1", "x86_64");
  toolkit("b/ascend-toolkit/8.3.RC1", "8.3.RC1");
  const JsonReport report(*this, "ASCEND_HOME_PATH=a/ opkg env --json");
  CHECK(report["/home"] == path("a"));
  CHECK(report["/platform"] == "x86_64");
  CHECK_THAT(report["/reason"], Contains("ASCEND_HOME_PATH"));
  CHECK(JsonReport(*this, "ASCEND_HOME_PATH=a opkg env --toolkit b --json")["/version"] ==
        "8.3.RC1");
  write("b/ascend-toolkit/latest/version.cfg", "toolkit_running_version=[7.7.0.1.238:8.3.RC1]\n");
  CHECK(JsonReport(*this, "opkg env --toolkit b/ascend-toolkit --json")["/compiler_version"] ==
        "7.7.0.1.238");
  refuses("ASCEND_HOME_PATH=/absent opkg env --cflags --optional",
          {"/absent", "ASCEND_HOME_PATH", "does not exist"});
  refuses("opkg env --toolkit a/compiler", {"a/compiler", "no CANN toolkit"});
}

TEST_CASE_METHOD(Machine, "env: the flags, quoted only where a shell needs it") {
  toolkit("plain", "8.5.0");
  toolkit("it's $here", "8.5.0");
  CHECK(ok("opkg env --toolkit plain --cflags --libs") ==
        format("-I{0}/include -D__ENABLE_CANN__ -L{0}/lib64 -lascendcl\n", path("plain")));
  CHECK(ok("eval \"set -- $(opkg env --toolkit it* --libs)\"; printf '%s|' \"$@\"") ==
        format("-L{}/lib64|-lascendcl|", path("it's $here")));
  if (has_real_toolkit()) return;
  refuses("opkg env --cflags",
          {"ASCEND_HOME_PATH", "/usr/local/Ascend/cann", "home/Ascend/ascend-toolkit/latest"});
  CHECK(ok("opkg env --cflags --optional") == "-D__DISABLE_CANN__\n");
}

TEST_CASE_METHOD(Machine, "doctor: files as people save them read like clean ones") {
  toolkit("cann", "8.1.RC1");
  install("first", "", {k910b});
  install("second", "", {k910b}, "Mul");
  const auto both = [&] { return ok("opkg env --toolkit cann") + doctor("", "", 0)[""]; };
  const std::string clean = both();
  const std::string edit = GENERATE("s/$/\\r/", "1s/^/\\xef\\xbb\\xbf/",
                                    "s/=/ = /; s/,/ , /g; s/$/ /", "s/^[a-zA-Z_]*/\\U&/");
  ok(format("find cann \\( -name '*.info' -o -name '*.ini' \\) -exec sed -i '{}' {{}} +", edit));
  CHECK(both() == clean);
}

TEST_CASE_METHOD(Machine, "doctor: the search order, the winner and those it shadows") {
  toolkit("cann", "8.1.RC1");
  install("last", "", {k910b, k310p});
  install("listed", "", {k910b});
  install("mine", "--install-path=$PWD/own", {k910b});
  write("cann/opp/built-in/" + kTbe + "/config/ascend910/aic.json",
        R"({"AddCustom": {}, "Relu": {}})");
  const std::string custom =
      "ASCEND_CUSTOM_OPP_PATH=:$PWD/own/vendors/mine::$PWD/own/vendors/mine/:";
  const std::string untouched = stamps(".");

  const JsonReport report = doctor(custom, "add_custom", 0);
  CHECK(report.each("/vendors", "name") == Strings{"mine", "listed", "last"});
  CHECK(report.each("/providers", "vendor") == Strings{"mine", "listed", "last", "built-in"});
  CHECK(report.each("/providers", "verdict") ==
        Strings{"wins", "shadowed", "shadowed", "shadowed"});
  CHECK(report["/providers/2/socs"] == R"(["ascend310p","ascend910b"])");
  CHECK(report.finding_ids() == Strings{"op-shadowed"});
  CHECK(doctor(custom, "AddCustom --soc ascend310p", 0)["/providers/0/vendor"] == "last");
  CHECK(doctor(custom, "aclnnAddCustom --soc Ascend310P3", 0)["/providers/0/vendor"] == "last");
  CHECK(doctor(custom, "Relu", 0)["/providers/0/vendor"] == "built-in");
  CHECK(opkg::has(doctor(custom, "AddCustom --soc ascend950", 1).finding_ids(), "op-not-found"));
  CHECK(
      opkg::has(doctor(custom, "AddCustm", 1).each("/findings", "fix"), "did you mean AddCustom?"));
  CHECK_THAT(ok(custom + " opkg doctor AddCustom --toolkit cann"),
             Catch::StartsWith("AddCustom comes from mine") && Contains("it shadows listed"));
  CHECK(stamps(".") == untouched);

  ok("opkg pack tree_mine -n linked -o out");
  link_library(*this, registry_of("out"), "lib.so");
  CHECK(doctor(custom, "AddCustom --library lib.so", 0)["/providers/0/vendor"] == "linked");
}

TEST_CASE_METHOD(Machine, "doctor: each fault of an installation, with its fix") {
  toolkit("cann", "8.1.RC1");
  install("acme", "", {k910b});
  const std::string acme = "cann/opp/vendors/acme";
  const auto finds = [&](const std::string& variables, const std::string& id, int exit_code) {
    const JsonReport report = doctor(variables, "", exit_code);
    REQUIRE(report.finding_ids() == Strings{id});
    return report["/findings/0/fix"];
  };
  CHECK(doctor("", "", 0).finding_ids().empty());

  SECTION("the search path") {
    finds("ASCEND_CUSTOM_OPP_PATH=/absent", "search-path-missing", 1);
    for (const char* level : {"cann/opp", "cann/opp/vendors", "cann/opp/vendors/acme/op_impl"}) {
      CHECK(finds(format("ASCEND_CUSTOM_OPP_PATH={}", level), "search-path-level", 1) ==
            "name " + acme + " instead");
    }
    CHECK(finds("ASCEND_OPP_PATH=" + acme, "search-path-level", 1) == "name cann/opp instead");
    finds("ASCEND_OPP_PATH=", "opp-path-unset", 0);
    finds("LD_LIBRARY_PATH=", "library-path-missing", 0);
    finds("ASCEND_HOME_PATH=/absent", "toolkit-missing", 1);
  }
  SECTION("config.ini") {
    write("cann/opp/vendors/config.ini", "load_priority=\n");
    CHECK_THAT(finds("", "vendor-not-listed", 1), Contains("add acme to load_priority"));
    write("cann/opp/vendors/config.ini", "load_priority=gone,acme\n");
    finds("", "vendor-not-installed", 0);
    write("cann/opp/vendors/config.ini", "# load_priority=old\nload_priority=acme\n");
    finds("", "config-ini-invalid", 1);
  }
  SECTION("the compiler") {
    write(acme + "/version.info", "custom_opp_compiler_version=8.5.0\n");
    finds("", "compiler-unsupported", 1);
    CHECK(doctor("", "AddCustom", 1)["/providers/0/verdict"] == "skipped");
  }
  SECTION("the package") {
    ok("truncate -s 100 " + acme + "/" + vendor_kernel("AddCustom", ".o"));
    finds("", "kernel-truncated", 1);
  }
  SECTION("permissions") {
    ok("chmod 000 " + acme +
       GENERATE(as<std::string>(), "", "/version.info", "/" + kTbe + "/kernel"));
    CHECK(JsonReport(*this,
                     unprivileged("ASCEND_OPP_PATH=cann/opp LD_LIBRARY_PATH=" + acme +
                                  "/op_api/lib opkg doctor --json"),
                     1)
              .finding_ids() == Strings{"folder-unreadable"});
  }
}

TEST_CASE("doctor: compiler ranges are read as the runtime reads them") {
  CHECK(opkg::is_compiler_accepted("7.7.0.1.238", ">=6.3, <=7.7"));
  CHECK(opkg::is_compiler_accepted("7.2.T8.0.B128,6.3", ">=6.3, <=7.7"));
  CHECK(opkg::is_compiler_accepted("8.5.0", ">=6.3, <=7.7, 8.5"));
  CHECK(opkg::is_compiler_accepted("", ">=6.3, <=7.7"));
  CHECK(opkg::is_compiler_accepted("9.0", ""));
  CHECK_FALSE(opkg::is_compiler_accepted("7.8", ">=6.3, <=7.7"));
  CHECK_FALSE(opkg::is_compiler_accepted("7.0,6.2", ">=6.3, <=7.7"));
  CHECK_FALSE(opkg::is_compiler_accepted("new", ">=6.3, <=7.7"));
}

}  // namespace test
