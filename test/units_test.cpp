// The small functions that much else rests on.
#include <random>

#include "base/error.h"
#include "base/json.h"
#include "base/path.h"
#include "cann/names.h"
#include "codegen/quote.h"
#include "codegen/template.h"
#include "package/entry.h"
#include "support/sandbox.h"

namespace test {

TEST_CASE("unit: a template is filled in one pass, and its names must match") {
  CHECK(opkg::substitute("@a@ \"$@\" {@b@} x@y", {{"a", "@b@"}, {"b", "2"}}) ==
        "@b@ \"$@\" {2} x@y");
  CHECK_THROWS_AS(opkg::substitute("@a@", {}), std::logic_error);
  CHECK_THROWS_AS(opkg::substitute("", {{"a", "1"}}), std::logic_error);
}

TEST_CASE_METHOD(Sandbox, "unit: every byte survives quoting for C++ and for the shell") {
  std::string text = "?\?/ ~";
  for (int byte = 1; byte < 256; ++byte) text += {static_cast<char>(byte), '7'};
  write("main.cpp",
        format("#include <cstdio>\nint main() {{ fputs({}, stdout); }}\n", opkg::cpp_string(text)));
  CHECK(ok("g++ -std=c++11 -Wall -Werror main.cpp && ./a.out") == text);
  write("print.sh", "printf %s " + opkg::shell_word(text));
  CHECK(ok("dash print.sh") == text);
}

TEST_CASE("unit: numbers print as Python prints them") {
  const auto [written, printed] = GENERATE(table<std::string, std::string>(
      {{"1e15", "1000000000000000.0"},
       {"1E16", "1e+16"},
       {"1e23", "1e+23"},
       {"0.0001", "0.0001"},
       {"0.00001", "1e-05"},
       {"-0", "0"},
       {"-0.0", "-0.0"},
       {"2.50", "2.5"},
       {"9.999999747378752e-06", "9.999999747378752e-06"},
       {"123456789012345678901234567890", "123456789012345678901234567890"},
       {"NaN", "NaN"},
       {"-Infinity", "-Infinity"}}));
  CHECK(opkg::Json::parse(written).dump(1) == printed);
}

TEST_CASE("unit: JSON keeps Python's order and escapes, and refuses what is not JSON") {
  CHECK(opkg::Json::parse(R"({"b": 1, "a": [], "b": {"\u0000/\u007f\n": {}}})").dump(1) ==
        "{\n \"b\": {\n  \"\\u0000/\\u007f\\n\": {}\n },\n \"a\": []\n}");
  const auto [text, cause] =
      GENERATE(table<std::string, std::string>({{"", "empty"},
                                                {"[1,]", "line 1, column 4"},
                                                {"{}\n{}", "line 2, column 1"},
                                                {std::string("{}\0{", 4), "NUL"},
                                                {"[\"\xd6\xd0\"]", "not UTF-8"},
                                                {"\xff\xfe{", "UTF-16"},
                                                {"// note\n{}", "line 1, column 1"}}));
  CHECK_THROWS_WITH(opkg::Json::parse(text), Contains(cause));
}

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

TEST_CASE("unit: paths") {
  for (const char* path : {"", "/a", "a/", "a//b", "a/../b", "..", "./a"}) {
    CHECK_FALSE(opkg::is_confined_path(path));
  }
  CHECK(opkg::is_confined_path("a/..b/c."));
  CHECK_FALSE(opkg::is_within("ascend910_93/a", "ascend910"));
  CHECK(opkg::matches_glob("b/*.o", "a/b/c.o"));
  CHECK(opkg::matches_glob("b/", "a/b/c.o"));
  CHECK_FALSE(opkg::matches_glob("b", "a/bb/c.o"));
}

TEST_CASE("property: sorting entries in place equals a stable sort") {
  std::mt19937 random(3);
  for (size_t count = 0; count < 60; ++count) {
    opkg::Entries entries;
    for (size_t index = 0; index < count; ++index) {
      entries.push_back({.path = std::to_string(random() % 20), .size = index});
    }
    opkg::Entries expected = entries;
    std::ranges::stable_sort(expected, {}, &opkg::Entry::path);
    opkg::sort_by_path(entries);
    CHECK(std::ranges::equal(entries, expected, {}, &opkg::Entry::size, &opkg::Entry::size));
  }
}

}  // namespace test
