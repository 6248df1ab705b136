// `opkg env` and the compiler range, on made-up toolkits.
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
