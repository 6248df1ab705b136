// The help, the manual's pages and the completions agree with the binary.
#include <set>

#include "base/version.h"
#include "support/sandbox.h"

namespace test {
namespace {

using Names = std::set<std::string>;

struct Manual : Sandbox {
  Names lines_of(const std::string& command) const {
    const std::string text = ok(command);
    Names lines;
    for (const std::string_view line : opkg::split(text, "\n")) lines.emplace(line);
    lines.erase("");
    return lines;
  }

  Names commands() const {
    return lines_of(R"(opkg --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+) .*/\1/p')");
  }

  // Both the letters and the long names.
  Names flags_of(const std::string& command) const {
    return lines_of("opkg " + command +
                    R"( -h | grep -oE '^  (-., ?)?--[a-z0-9-]+' | tr ', ' '\n')");
  }

  // The flags that stand in backquotes under one heading of commands.md, in what `filter` keeps.
  Names flags_under(const std::string& heading, const std::string& filter = "cat") const {
    return lines_of(format(
        R"(awk '/^## /{{ inside = ($0 == "## {}") }} inside' $SOURCE/docs/commands.md | {} |)"
        R"( tr '`' '\n' | sed -nE 's/^(--?[a-z][a-z0-9-]*)([ =].*)?$/\1/p')",
        heading, filter));
  }
};

}  // namespace

TEST_CASE_METHOD(Manual, "help: each command has an example") {
  CHECK(ok("opkg --version") == format("opkg {}\n", opkg::kVersion));
  REQUIRE(commands().contains("pack"));
  for (const std::string& command : commands()) {
    CHECK_THAT(ok("opkg --help"), Contains("\n  opkg " + command));
    CHECK_THAT(ok(format("opkg {} --help", command)), Contains("Examples:\n  opkg " + command));
  }
}

TEST_CASE_METHOD(Manual, "help: each flag is in its command's section of the reference") {
  const std::string first_column = R"(sed -nE 's/^\|([^|]*)\|.*/\1/p')";
  const Names shared = flags_under("Flags of every command", first_column);
  REQUIRE(shared.contains("--json"));
  REQUIRE(commands().contains("pack"));
  for (const std::string& command : commands()) {
    INFO("docs/commands.md, ## " << command);
    ok(format("grep -x '## {}' $SOURCE/docs/commands.md", command));
    const Names flags = flags_of(command);
    const Names documented = flags_under(command);
    for (const std::string& flag : flags) {
      INFO("the section lacks " << flag);
      CHECK((documented.contains(flag) || shared.contains(flag)));
    }
    Names promised = flags_under(command, first_column);
    promised.insert(shared.begin(), shared.end());
    for (const std::string& flag : promised) {
      INFO("the command lacks " << flag);
      CHECK(flags.contains(flag));
    }
  }
}

TEST_CASE_METHOD(Sandbox, "help: the manual lists exactly the findings, at their levels") {
  const std::string documented = ok(
      R"(sed -nE 's/^\| `([a-z0-9-]+)` \| (fatal|error|warning) \|.*/\1 \2/p' $SOURCE/docs/findings.md | sort)");
  CHECK_THAT(documented, Contains("kernel-missing fatal"));
  CHECK(ok("opkg manual findings | sort") == documented);
}

TEST_CASE_METHOD(Sandbox, "help: the man page renders, and the completions complete") {
  CHECK(ok("opkg manual man > opkg.1 && LC_ALL=C.UTF-8 man --warnings -l opkg.1 > page").empty());
  CHECK_THAT(read("page"), Contains("opkg verify SRC") && Contains("--strict"));
  const auto bash = [&](const std::string& words) {
    return ok("source <(opkg manual bash); COMP_WORDS=(" + words +
              "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _opkg; echo ${COMPREPLY[@]}");
  };
  CHECK(bash("opkg ver") == "verify\n");
  CHECK(bash("opkg verify --str") == "--strict\n");

  CHECK_THAT(
      ok("opkg manual zsh > _opkg && TERM=xterm timeout 60 zsh -f $SOURCE/test/apps/complete.zsh"),
      Contains("got:verify --strict:end"));
}

}  // namespace test
