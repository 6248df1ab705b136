// `opkg bundle`, and the installers that it writes.
#include "support/all.h"

namespace test {
namespace {

const std::string kHome = "opp/vendors/customize";

// Each test runs under dash with GNU's tools, and under busybox with only its own.
struct Installer : WithTree {
  std::string shell;

  Installer() {
    tree.host(kHostCpu);
    ok("opkg bundle tree -o x.run && mkdir applets\n"
       "for applet in $(busybox --list); do ln -s $(command -v busybox) applets/$applet; done");
  }
  void use_each_shell() { shell = GENERATE("dash", "env PATH=$PWD/applets sh"); }
  std::string in_opp(const std::string& flags = "") const {
    return format("ASCEND_OPP_PATH=$PWD/opp {} x.run {}", shell, flags);
  }
  void require_installed(const std::string& home = kHome) const {
    ok(format("opkg diff x.run {0} && opkg verify --strict {0}", home));
    CHECK(ok(format("find {}/.. -maxdepth 1 -name '.opkg*'", home)).empty());
  }
};

}  // namespace

TEST_CASE_METHOD(Installer, "bundle: a build tree's host files go where an install puts them") {
  Files files = extracted(*this, "x.run");
  std::erase_if(files, [&](const auto& file) { return tree.embedded().contains(file.first); });
  const std::string library = files.at("op_api/lib/libcust_opapi.so");
  const std::string tiling = format("lib/linux/{}/libcust_opmaster_rt2.0.so", kHostCpu);
  require_same(files,
               {{"op_api/lib/libcust_opapi.so", library},
                {"op_api/include/aclnn_add_custom.h", "// API\n"},
                {"op_proto/inc/op_proto.h", "// prototypes\n"},
                {format("op_proto/lib/linux/{}/libcust_opsproto_rt2.0.so", kHostCpu), library},
                {kTbe + "/op_tiling/" + tiling, library},
                {kTbe + "/op_tiling/liboptiling.so", "-> " + tiling},
                {"version.info", "custom_opp_compiler_version=7.7.0.1.238\n"}});
  // CMake's own way to clear a RUNPATH gives the same bytes.
  write("clear.cmake", "file(RPATH_REMOVE FILE by_cmake.so)");
  CHECK_THAT(ok("cp tree/op_host/libcust_opapi.so by_cmake.so && readelf -d by_cmake.so"),
             Contains("RUNPATH"));
  ok("cmake -P clear.cmake && cmp by_cmake.so extracted/customize/op_api/lib/libcust_opapi.so");
}

TEST_CASE_METHOD(Installer,
                 "bundle: the same input gives the same bytes, and a broken one nothing") {
  tree.op("Mul", k910b, 5, std::string(400'000, 'x'));
  ok("opkg bundle tree -o a.run -j 1 && cp -r tree copy && find copy -exec touch -hd 2001-02-03 {} "
     "+\n"
     "(umask 077 && TZ=Asia/Tokyo opkg bundle copy -o b.run -j 5) && cmp a.run b.run && opkg "
     "bundle a.run -o c.run && cmp a.run c.run");
  refuses("ulimit -f 8; opkg bundle tree -o a.run", {"a.run", "File too large"});
  refuses("opkg bundle a.run -o a.run", {"it is an input"});
  ok("rm " + tree.kernel("Mul", ".o"));
  refuses("opkg bundle tree -o a.run", {"kernel-missing"});
}

TEST_CASE_METHOD(Installer, "install: an upgrade drops old kernels, and leaves other vendors") {
  use_each_shell();
  write("opp/vendors/other/op_impl/a.o", "theirs");
  tree.op("Old");
  ok("mv x.run new.run && opkg bundle tree -o x.run && " + in_opp());
  CHECK(exists(kHome + "/" + vendor_kernel("Old", ".o")));
  CHECK(ok("mv new.run x.run && " + in_opp("--quiet")).empty());
  require_installed();
  CHECK(read("opp/vendors/other/op_impl/a.o") == "theirs");
  CHECK(ok("find " + kHome + " ! -type l -printf '%m\\n' | sort -u") == "750\n");
  ok(in_opp("--install-for-all"));
  CHECK(ok("find " + kHome + " ! -type l -printf '%m\\n' | sort -u") == "755\n");
}

TEST_CASE_METHOD(Installer,
                 "install: config.ini has our vendor once and first, and keeps the others") {
  use_each_shell();
  const auto [before, others] = GENERATE(table<std::string, std::string>({
      {"", ""},
      {"load_priority=customize_v2,customize,my_customize\r\n", "customize_v2,my_customize"},
      {"\xEF\xBB\xBF load_priority = 01 , 1 ,, customize", "01,1"},
  }));
  if (!before.empty()) write("opp/vendors/config.ini", before);
  ok(in_opp() + " && " + in_opp());
  CHECK(read("opp/vendors/config.ini") ==
        format("load_priority=customize{}{}\n", others.empty() ? "" : ",", others));
  ok(in_opp("--uninstall"));
  CHECK(ok("ls -A opp/vendors") == "config.ini\n");
  CHECK(read("opp/vendors/config.ini") == format("load_priority={}\n", others));
}

TEST_CASE_METHOD(Installer, "install: a path with spaces, quotes and $ works when sourced") {
  use_each_shell();
  const std::string target = path("my $HOME `id` \"q\" 'ops' \\n");
  write("target", target);
  ok(shell + " x.run --install-path=\"$(cat target)\"");
  const std::string source =
      "source \"$(cat target)/vendors/customize/bin/set_env.bash\"; printenv "
      "ASCEND_CUSTOM_OPP_PATH LD_LIBRARY_PATH";
  CHECK(ok("set -u; " + source) ==
        format("{0}/vendors/customize\n{0}/vendors/customize/op_api/lib\n", target));
  CHECK(ok("ASCEND_CUSTOM_OPP_PATH=/a LD_LIBRARY_PATH=/b; " + source) ==
        format("{0}/vendors/customize:/a\n{0}/vendors/customize/op_api/lib:/b\n", target));
  ok(shell +
     " \"$(cat target)/vendors/customize/scripts/uninstall.sh\" && rmdir \"$(cat "
     "target)/vendors\"");
}

TEST_CASE_METHOD(Installer, "install: the target is chosen as CANN does, or refused") {
  use_each_shell();
  refuses(shell + " x.run", {"no target"});
  refuses(shell + " x.run --install-path=opp", {"absolute", "opp"});
  refuses(in_opp("--install-path="), {"absolute"});
  refuses(in_opp("--instal-path=/x"), {"unknown option"}, 2);
  refuses("ASCEND_CUSTOM_OPP_PATH=$PWD/a:$PWD/b " + in_opp(), {"several"});
  refuses(in_opp("--uninstall"), {"not installed"});

  ok("ASCEND_CUSTOM_OPP_PATH=$PWD/custom: " + in_opp());
  CHECK(read("custom/vendors/config.ini") == "load_priority=customize\n");
  CHECK(exists("custom/vendors/customize/bin/set_env.bash"));
  CHECK_FALSE(exists("opp"));

  ok(shell + " x.run --install-path=$PWD/opp && touch " + kHome + "/stale");
  ok("source " + kHome + "/bin/set_env.bash && source " + kHome + "/bin/set_env.bash && " + shell +
     " x.run");
  require_installed();
  CHECK(exists(kHome + "/bin/set_env.bash"));
}

TEST_CASE_METHOD(Installer, "install: --list, --check, --noexec, --extract and --force") {
  use_each_shell();
  refuses(in_opp("--list"), {"./packages/vendors/customize/" + vendor_kernel("AddCustom", ".o")},
          0);
  refuses(in_opp("--check"), {"intact"}, 0);
  refuses(in_opp("--noexec"), {}, 0);
  refuses(in_opp("--help"), {"--install-for-all"}, 0);
  ok(in_opp("--extract='a b'"));
  CHECK_FALSE(exists("opp"));
  ok(shell + " 'a b/install.sh' --install-path=$PWD/opp");
  require_installed();

  tree.host(kOtherCpu);
  ok("opkg bundle tree -o x.run");
  refuses(in_opp(), {kOtherCpu, "--force"});
  ok(in_opp("--force"));
  require_installed();
}

TEST_CASE_METHOD(Installer, "install: read-only folders and an unusable temp folder need no root") {
  use_each_shell();
  ok(in_opp() + " && touch " + kHome + "/op_impl/stale && chmod -R a-w opp");
  ok(unprivileged("TMPDIR=/nonexistent " + in_opp()));
  require_installed();
  CHECK(ok("stat -c %a opp/vendors") == "550\n");
  ok("chmod -R a-w opp");
  ok(unprivileged(in_opp("--uninstall")));
  CHECK(ok("ls -A opp/vendors") == "config.ini\n");
}

TEST_CASE_METHOD(Installer, "install: after any failure the old install still works") {
  use_each_shell();
  ok(in_opp());
  tree.op("Mul", k910b, 1, std::string(400'000, 'x'));
  ok("opkg bundle tree -o x.run");
  refuses("ulimit -f 100; " + in_opp(), {"cannot unpack"});

  // The last step fails, with the new folder already in place.
  write("broken/mv", "#!/bin/sh\ncase $* in *config.ini) exit 1 ;; esac\nexec /bin/mv \"$@\"\n");
  ok("chmod +x broken/mv");
  refuses("PATH=$PWD/broken:$PATH ASCEND_OPP_PATH=$PWD/opp dash x.run", {"config.ini"});

  ok("cp x.run good.run && printf XXXX | dd of=x.run bs=1 seek=$(($(stat -c %s x.run) - 300)) "
     "conv=notrunc status=none");
  refuses(in_opp(), {"damaged"});
  refuses(in_opp("--check"), {"damaged"});

  // A killed run left the vendor moved aside.
  ok("mv good.run x.run && mv " + kHome +
     " opp/vendors/.opkg-old-customize && ln -s 4194305 opp/vendors/.opkg-lock");
  run("ulimit -f 100; " + in_opp());
  ok("opkg verify --strict " + kHome);
}

TEST_CASE_METHOD(Installer,
                 "install: a staging folder's own script is kept, unless the vendor is renamed") {
  use_each_shell();
  ok("sh x.run --extract=stage -q && rm stage/uninstall.sh");
  write("stage/install.sh",
        "#!/bin/sh\nvendor_name=customize\necho \"own: $* $(ls packages/vendors) $(cat "
        "help.info)\"; exit 3\n");
  write("stage/help.info", "help");
  write("stage/packages/extra/needed.txt", "needed");
  write("stage/packages/vendors/customize/scripts/uninstall.sh", "echo bye");
  ok("opkg bundle stage -o kept.run && opkg bundle kept.run -o x.run && mkdir temp");
  refuses("TMPDIR=$PWD/temp " + in_opp("--quiet --their-flag"),
          {"own: --quiet --their-flag customize help"}, 3);
  refuses("TMPDIR=/proc " + in_opp(), {"own:"}, 3);

  ok(in_opp("--extract=again") + " && diff -r stage again");

  CHECK_THAT(ok("opkg bundle kept.run -n acme -o x.run"), Contains("install-script-replaced"));
  ok("rm -r stage/packages/vendors/customize/scripts && opkg bundle stage -n acme -o x.run && " +
     in_opp());
  require_installed("opp/vendors/acme");
}

TEST_CASE_METHOD(Installer, "install: installers that run at once take turns") {
  use_each_shell();
  ok("opkg bundle tree -n acme -o y.run && export ASCEND_OPP_PATH=$PWD/opp\n"
     "for run in x x y; do " +
     shell + " $run.run & jobs=\"$jobs $!\"; done; for job in $jobs; do wait $job; done");
  require_installed();
  CHECK_THAT(read("opp/vendors/config.ini"), Contains("acme") && Contains("customize"));
}

TEST_CASE_METHOD(Installer, "install: slips that must not pass for success") {
  use_each_shell();
  ok("for lines in $(seq 2 7 280); do head -n $lines x.run > cut.run; if " + shell +
     " cut.run --install-path=$PWD/opp; then exit 1; fi; done");
  refuses(in_opp("--uninstall --extract=x"), {"--extract"}, 2);
  ok(in_opp() + " && " + in_opp("--install-path=$PWD/" + kHome) + " && cp -r " + kHome + " copy");
  require_installed();
  refuses("ASCEND_OPP_PATH=$PWD/opp " + shell + " copy/scripts/uninstall.sh", {"by hand"});
  CHECK_THAT(ok(in_opp("--install-for-all")), Contains("other users cannot enter"));
  ok("opkg pack tree -o out");
  CHECK_THAT(ok("opkg bundle out/libopregistry.a -o bare.run"), Contains("host-library-missing"));
}

}  // namespace test
