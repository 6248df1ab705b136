// The checks of a wheel as a whole.
#include "python_package.h"

namespace test {

TEST_CASE_METHOD(PythonProject, "wheel: each tag must allow every library's CPU and glibc") {
  shared(extension, "", "", needs_2_25);
  wheel_finds(build("manylinux_2_28_" + kHostCpu), {});
  wheel_finds(build(), {});
  for (const char* const tag : {"manylinux_2_17_{0}", "manylinux2014_{0}.manylinux_2_17_{0}",
                                "manylinux_2_28_{0}.manylinux_2_24_{0}"}) {
    CHECK_THAT(wheel_finds(build(format(fmt::runtime(tag), kHostCpu)), {"error wheel-tag"}),
               Contains("ext.cpython") && Contains(named("manylinux_2_25_" + kHostCpu)));
  }
  for (const std::string& tag : {"linux_" + kOtherCpu, std::string("macosx_11_0_arm64")}) {
    refuses("opkg verify " + build(tag), {"wheel-tag", format("linux_{} would fit", kHostCpu)});
  }
  refuses("opkg verify " + build("musllinux_1_2_" + kHostCpu), {"needs glibc 2.25"});
  CHECK_THAT(ok("opkg verify " + build("any")), Contains("wheel-tag"));

  // Under another name, the tags are those that the wheel states inside.
  ok(format("mv {} download.zip", build("manylinux_2_17_" + kHostCpu)));
  wheel_finds("download.zip", {"error wheel-tag"});
  CHECK_THAT(wheel_finds(named() + " --glibc 2.17", {"error glibc-too-new"}), Contains("ext."));
  refuses(format("opkg verify -v -p {} {}", kOtherCpu, named()), {"ext.cpython", "host-cpu"});
}

TEST_CASE_METHOD(PythonProject, "wheel: libraries for the device or a second CPU break no tag") {
  ok("mkdir -p w/acme_npu/lib/{x86_64,aarch64}; cp $FIXTURES/host-aarch64.so "
     "w/acme_npu/libaicpu_x.so");
  for (const char* const cpu : {"x86_64", "aarch64"}) {
    ok(format("cp $FIXTURES/host-{0}.so w/acme_npu/lib/{0}/libhelp.so", cpu));
  }
  ok(format("cp {} w/acme_npu/kernel.so; touch w/acme_npu/make_it_binary.so", object));
  wheel_finds(build(), {});
  ok(format("rm -r w/acme_npu/lib/{}", kHostCpu));
  CHECK_THAT(wheel_finds(build(), {"error wheel-tag"}), Contains("no tag fits"));
}

TEST_CASE_METHOD(PythonProject, "wheel: RECORD must be true") {
  write("w/acme_npu/a,\"b\" 说明.txt", "text");
  const std::string wheel = build();
  wheel_finds(wheel, {});
  const auto [edit, cause] = GENERATE(table<std::string, std::string>({
      {"echo 1 > acme_npu/__init__.py; zip -q ../*.whl acme_npu/__init__.py", "differs"},
      // The checks of the vendor hash each kernel too, and RECORD is compared with that hash.
      {"unzip -qo ../*.whl; sed -i '/Fmax.*[.]o,/s/=.../=AAA/' */RECORD; zip -q ../*.whl */RECORD",
       "differs"},
      {"unzip -qo ../*.whl; sed -i -E '/Fmax.*[.]o,/s/,([0-9]+)/,1\\1/' */RECORD; zip -q ../*.whl "
       "*/RECORD",
       "differs"},
      {"touch acme_npu/new.py; zip -q ../*.whl acme_npu/new.py", "does not list it"},
      {"zip -qd ../*.whl acme_npu/__init__.py", "lists acme_npu/__init__.py"},
      {"zip -qd ../*.whl '*/RECORD'", "pip refuses"},
      {"unzip -qo ../*.whl; sed -i 1s/sha256/md5/ */RECORD; zip -q ../*.whl */RECORD",
       "no SHA-256"},
      {"unzip -qo ../*.whl; printf '\"' >> */RECORD; zip -q ../*.whl */RECORD", "never closed"},
      {"mkdir z-1.dist-info; touch z-1.dist-info/A; zip -q ../*.whl z*/A", "has both"},
  }));
  ok("cd w; " + edit);
  CHECK_THAT(wheel_finds(wheel, {"error wheel-record"}), Contains(cause));
}

TEST_CASE_METHOD(PythonProject, "wheel: a library's needs are sought as the loader seeks them") {
  const std::string first = "w/acme_npu.libs/libfirst-1a2b3c4d.so.1";
  const std::string second = "w/acme_npu.libs/libsecond-1a2b3c4d.so";
  shared(second);
  shared(first, second);
  const auto [flags, runpath, is_found] = GENERATE_COPY(table<std::string, std::string, bool>({
      {"-Wl,--disable-new-dtags", "$ORIGIN/../acme_npu.libs", true},
      {"-Wl,--enable-new-dtags", "$ORIGIN/../acme_npu.libs", false},
      {"-Wl,--enable-new-dtags " + second, "/none:${ORIGIN}/.././acme_npu.libs/", true},
      {"-Wl,--disable-new-dtags", "$ORIGIN", false},
  }));
  shared(extension, format("{} {}", first, flags), runpath);
  CHECK(loads(extension) == is_found);
  const JsonReport report(*this, "opkg verify --json " + build());
  CHECK(report.finding_ids() == (is_found ? Strings() : Strings{"wheel-library-unreached"}));
}

// The layout is that of vllm-ascend and of sgl-kernel-npu.
TEST_CASE_METHOD(PythonProject, "wheel: its own libraries must be there, and no others") {
  const std::string kernels = "w/acme_npu/lib/libacme_npu_kernels.so";
  for (const char* const name : {"torch", "torch_npu", "c10", "ascendcl", "opapi", "atb", "numa"}) {
    shared(format("elsewhere/lib{}.so", name));
  }
  const std::string needs =
      kernels + " -Lelsewhere -ltorch -ltorch_npu -lc10 -lascendcl -lopapi -latb";
  const std::string runpath = "$ORIGIN:$ORIGIN/lib:$ORIGIN/../torch/lib:/usr/local/Ascend/lib64";
  shared(kernels, "", "", needs_2_25);
  shared(extension, needs, runpath);
  wheel_finds(build(), {});
  const JsonReport listed(*this, "opkg list --json " + named());
  CHECK(listed["/wheel/needs/glibc/file"] == kernels.substr(2));
  CHECK(listed.each("/wheel/needs/cann_libraries", "name") ==
        Strings{"libascendcl.so", "libopapi.so"});
  CHECK(listed.each("/wheel/needs/other_libraries", "name") ==
        Strings{"libatb.so", "libc10.so", "libtorch.so", "libtorch_npu.so"});
  CHECK_THAT(ok("opkg list " + named()), Contains("the whole wheel needs") && Contains("2.25"));

  shared(extension, needs + " -lnuma", runpath);
  CHECK_THAT(wheel_finds(build(), {"warning host-dependency"}), Contains("libnuma.so"));
  shared(extension, needs + " -lnuma", runpath + ":$ORIGIN/../numa_package/lib");
  wheel_finds(build(), {});

  shared(extension, needs);
  wheel_finds(build(), {"warning wheel-library-unreached"});
  write("w/acme_npu/__init__.py", "ctypes.CDLL(here + '/lib/libacme_npu_kernels.so')\n");
  wheel_finds(build(), {});

  shared(extension, needs, runpath);
  ok("mkdir -p w/acme_npu-1.0.data/platlib/acme_npu; mv w/acme_npu/lib w/*.data/platlib/acme_npu");
  wheel_finds(build(), {});
  ok("rm -r w/*.data");
  CHECK_THAT(wheel_finds(build(), {"error wheel-library-missing"}), Contains("acme_npu_kernels"));
  write(kernels, "libacme_npu_kernels.so.1");
  CHECK_THAT(wheel_finds(build(), {"error wheel-library-damaged"}), Contains("as a file"));
  ok("truncate -s 500 " + extension);
  CHECK_THAT(wheel_finds(build(), {"error wheel-library-damaged"}), Contains("ext.cpython"));
}

TEST_CASE_METHOD(PythonProject, "wheel: a vendor's RUNPATH must lead to what it needs") {
  const std::string extra = "w/acme_npu.libs/libextra-1a2b3c4d.so";
  shared(extra);
  shared(vendor + "/op_api/lib/libcust_opapi.so", extra, "$ORIGIN/../../../../../../acme_npu.libs",
         host_source());
  wheel_finds(build(), {});
  ok("rm " + extra);
  wheel_finds(build(), {"error wheel-library-missing"});
}

}  // namespace test
