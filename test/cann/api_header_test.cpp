#include "cann/api_header.h"

#include "cann/chips.h"
#include "cann/host_needs.h"
#include "support/sandbox.h"

namespace test {

TEST_CASE("api header: only declarations count, however they are dressed") {
  Strings found;
  for (const opkg::Prototype& function : opkg::read_api_header("\xEF\xBB\xBF"
                                                               R"(
#ifndef GUARD_H /* aclnnStatus aclnnInComment(void);
                   aclnnStatus aclnnStillInComment(void); */
#define CALL(x) \
  aclnnStatus aclnnInMacro(x);
#ifdef __cplusplus
extern "C" {
#endif
// aclnnStatus aclnnInLine(void);
typedef aclnnStatus (*aclnnPointer)(int);
struct Box { aclnnStatus aclnnMember(int); };
static inline aclnnStatus aclnnDefined(int a) { return aclnnCalled(a, "}"); }
__attribute__((visibility("default"))) aclnnStatus
aclnnA(aclTensor const* const x, const unsigned int, bool flags[2], void (*done)(int, int), float e = 1);
ACLNN_API aclnnStatus aclnnB(void) __attribute__((deprecated));
#if 0
aclnnStatus aclnnOff(void);
#else
aclnnStatus aclnnMaybe(std::uint64_t size);
#endif
#ifdef __cplusplus
}
#endif
#endif
)")
                                             .functions) {
    found.push_back(function.text() + (function.is_conditional ? "?" : ""));
  }
  CHECK(found == Strings{"aclnnStatus aclnnA(const aclTensor *x, unsigned int, bool flags[2], "
                         "void(*done)(int,int), float e)",
                         "aclnnStatus aclnnB()", "aclnnStatus aclnnMaybe(uint64_t size)?"});
}

TEST_CASE("api header: its lines may end in LF, CRLF or CR") {
  const std::string text =
      opkg::join(Strings{"#ifndef GUARD_H", "#define CALL \\", "aclnnStatus aclnnInMacro(void);",
                         "// note", "aclnnStatus aclnnA(void);", "#endif"},
                 GENERATE("\n", "\r\n", "\r"));
  const auto functions = opkg::read_api_header(text).functions;
  REQUIRE(functions.size() == 1);
  CHECK(functions[0].name == "aclnnA");
  CHECK_FALSE(functions[0].is_conditional);
}

TEST_CASE("chips: a table gives the SoC, and a SoC's name stays") {
  const auto [chip, soc] =
      GENERATE(table<std::string, std::string>({{"Ascend910A", "ascend910"},
                                                {"Ascend910ProB", "ascend910"},
                                                {"Ascend910B", "ascend910b"},
                                                {"Ascend910B4-1", "ascend910b"},
                                                {"Ascend910B2C", "ascend910b"},
                                                {"Ascend910_9391", "ascend910_93"},
                                                {"ascend910_93", "ascend910_93"},
                                                {"Ascend950PR_9579", "ascend950"},
                                                {"Ascend310P3", "ascend310p"},
                                                {"Kirin9030", "kirin9030"}}));
  CHECK(opkg::soc_of_chip(chip) == soc);
}

TEST_CASE("versions: they compare by number") {
  CHECK(opkg::is_older_version("2.9", "2.17"));
  CHECK(opkg::is_older_version("", "2.2.5"));
  CHECK_FALSE(opkg::is_older_version("2.28", "2.28.0"));
}

}  // namespace test
