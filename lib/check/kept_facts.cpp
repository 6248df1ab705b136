#include "check/kept_facts.h"

#include <llvm/ADT/DenseMap.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <climits>
#include <istream>
#include <ostream>
#include <ranges>

#include "base/error.h"
#include "base/interned.h"
#include "base/version.h"
#include "package/scan.h"

namespace opkg {
namespace {

using Slots = std::span<const Support::Slot>;

// An interned value is written once, and after that only its number is.
struct FactsWriter : cereal::BinaryOutputArchive {
  using BinaryOutputArchive::BinaryOutputArchive;
  // Interned values that are equal lie at one place, so the place can stand for the value.
  using Numbers = llvm::DenseMap<std::pair<const void*, size_t>, uint32_t>;
  Numbers texts;
  Numbers slots;

  // Returns true if the value itself must follow.
  template <typename View>
  bool write_number(Numbers& numbers, View value) {
    const auto [known, is_new] = numbers.try_emplace({value.data(), value.size()}, numbers.size());
    (*this)(known->second);
    return is_new;
  }
};

struct FactsReader : cereal::BinaryInputArchive {
  using BinaryInputArchive::BinaryInputArchive;
  std::vector<std::string_view> texts;
  std::vector<Slots> slots;

  template <typename Owned, typename View, typename Intern>
  View read_shared(std::vector<View>& known, const Intern& intern) {
    uint32_t number = 0;
    (*this)(number);
    if (number < known.size()) return known[number];
    Owned value;
    (*this)(value);
    return known.emplace_back(intern(value));
  }
};

}  // namespace
}  // namespace opkg

namespace cereal {

static void save(BinaryOutputArchive& archive, const std::string_view& text) {
  auto& writer = static_cast<opkg::FactsWriter&>(archive);
  if (!writer.write_number(writer.texts, text)) return;
  // This is how cereal writes a string.
  archive(make_size_tag(size_type{text.size()}), binary_data(text.data(), text.size()));
}

static void load(BinaryInputArchive& archive, std::string_view& text) {
  auto& reader = static_cast<opkg::FactsReader&>(archive);
  text = reader.read_shared<std::string>(reader.texts, opkg::interned);
}

}  // namespace cereal

namespace opkg {

// Each of these binds every field by name, so that a new field does not compile until it is kept.
#define OPKG_KEEP(Type, ...)                      \
  template <typename Archive>                     \
  void serialize(Archive& archive, Type& facts) { \
    auto& [__VA_ARGS__] = facts;                  \
    archive(__VA_ARGS__);                         \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
OPKG_KEEP(TensorType, dtype, layout)
OPKG_KEEP(KeyList, text, is_present, is_list, has_non_string)
OPKG_KEEP(Support::Slot, type, index, is_output, is_optional, by_width, is_misspelt)
OPKG_KEEP(Variants, is_listed, tiling_keys, choose_cores, lacks_key, lacks_sync, problem)
OPKG_KEEP(KernelJson, name, suffix, sha256, object_sha256, core_type, file_path, kernel_name, keys,
          support, variants, mistyped_key, magic, flaw, takes_sync, has_support, is_cuda, is_cpu)
OPKG_KEEP(KernelObject, sha256, functions, flags, machine, names_its_cores)
OPKG_KEEP(Summary::Item, keys, object, json, position, core_type, has_json, has_variants)
OPKG_KEEP(Summary::Op, items, has_custom_keys, has_params)
OPKG_KEEP(Summary, ops, abort_cause, flaw)
OPKG_KEEP(OpConfig::Item, json, keys, support, mode, shapes, attributes, position, ignores_optional)
OPKG_KEEP(OpConfig, items, problem, abort_cause, key_mode, flaw)
OPKG_KEEP(Prototype::Parameter, type, name)
OPKG_KEEP(Prototype, result, name, parameters, is_conditional)
OPKG_KEEP(ApiHeader, functions)
// NOLINTEND(bugprone-macro-parentheses)
#undef OPKG_KEEP

static void save(cereal::BinaryOutputArchive& archive, const Support& support) {
  auto& writer = static_cast<FactsWriter&>(archive);
  const auto& [slots, is_deterministic] = support;
  if (writer.write_number(writer.slots, slots)) {
    archive(std::vector(slots.begin(), slots.end()));
  }
  archive(is_deterministic);
}

static void load(cereal::BinaryInputArchive& archive, Support& support) {
  auto& reader = static_cast<FactsReader&>(archive);
  support.slots = reader.read_shared<std::vector<Support::Slot>>(reader.slots, interned_slots);
  archive(support.is_deterministic);
}

namespace {

// The facts of a library depend on other files too, and the declarations are always read anew.
using Keepable =
    std::variant<std::monostate, KernelJson, KernelObject, Summary, OpConfig, ApiHeader>;

constexpr std::monostate kNoFacts;

// The number is that of this file's layout.
std::string edition_of(const PackageChecker& checker) {
  return format("{} 2 {}", kVersion, checker.options().is_enabled ? "checked" : "unchecked");
}

// Calls `take` with the file's facts and their index in Keepable. Returns false if they are of
// another kind.
template <size_t kIndex = 0, typename Take>
bool with_keepable(const PackageFacts& facts, const Entry& entry, const Take& take) {
  if constexpr (kIndex == std::variant_size_v<Keepable>) {
    return false;
  } else {
    const auto* own = facts.of<std::variant_alternative_t<kIndex, Keepable>>(entry);
    if constexpr (kIndex == 0) own = facts.knows(entry) ? nullptr : &kNoFacts;
    if (own == nullptr) return with_keepable<kIndex + 1>(facts, entry, take);
    take(static_cast<int32_t>(kIndex), *own);
    return true;
  }
}

constexpr size_t kFactsPieceSize = size_t{64} << 10;

// cereal takes only the standard streams. These two join them to pieces of bytes, so that the facts
// are never in memory twice.
class PiecesOut : public std::streambuf {
 public:
  explicit PiecesOut(PieceSink sink) : sink_(std::move(sink)) { begin_piece(); }

  void flush() {
    sink_({pbase(), pptr()});
    begin_piece();
  }

 protected:
  int_type overflow(int_type next) override {
    flush();
    return sputc(traits_type::to_char_type(next));
  }

 private:
  void begin_piece() { setp(piece_.data(), piece_.data() + piece_.size()); }

  PieceSink sink_;
  std::string piece_ = std::string(kFactsPieceSize, '\0');
};

class PiecesIn : public std::streambuf {
 public:
  explicit PiecesIn(const FileBytes& bytes) : bytes_(bytes) {}

 protected:
  int_type underflow() override {
    const Bytes piece = bytes_.piece_at(offset_);
    offset_ += piece.size();
    char* const start = const_cast<char*>(piece.data());
    setg(start, start, start + piece.size());
    return piece.empty() ? traits_type::eof() : traits_type::to_int_type(piece.front());
  }

 private:
  const FileBytes& bytes_;
  uint64_t offset_ = 0;
};

// Returns the file without its last bytes, and with those as the digest that the rest must have.
Entry sealed_records(const std::string& path) {
  Entry records = disk_entry(path, "");
  if (!records.problem.empty() || records.size <= sizeof(Digest)) {
    throw Error(path, "it is of no use");
  }
  records.size -= sizeof(Digest);
  Digest& seal = records.expected_digest.emplace();
  File::open(path).read_at(records.size, seal.value.data(), seal.value.size());
  return records;
}

}  // namespace

bool can_keep_facts(const PackageChecker& checker, const Entry& entry) {
  const PackageFacts& facts = checker.facts();
  // Whether a short text is a link that was saved as a file depends on the other files.
  if (!facts.knows(entry) && entry.size < PATH_MAX) return false;
  // A file whose own bytes gave a finding must be read again, to give it again.
  return !checker.gave_finding(entry) && with_keepable(facts, entry, [](int32_t, const auto&) {});
}

void save_facts(const PackageChecker& checker, const DigestOfEntry& digest_of, const File& file) {
  const Entries& entries = checker.package().entries;
  WriteBuffer out(file);
  const Digest seal = digest_of_pieces([&](const PieceSink& sink) {
    PiecesOut pieces([&](Bytes piece) {
      sink(piece);
      out.write(piece);
    });
    std::ostream stream(&pieces);
    FactsWriter archive(stream);
    archive(edition_of(checker));
    for (size_t index = 0; index < entries.size(); ++index) {
      const Entry& entry = entries[index];
      const Digest* const digest = digest_of(index);
      if (digest == nullptr || !can_keep_facts(checker, entry)) continue;
      // cereal writes a variant as its index and then its value.
      with_keepable(checker.facts(), entry, [&](int32_t kind, const auto& own) {
        archive(entry.path, cereal::binary_data(digest->value.data(), digest->value.size()), kind,
                own);
      });
    }
    pieces.flush();
  });
  out.write(seal.bytes());
  out.flush();
}

std::vector<bool> restore_facts(const std::string& path, const DigestOfEntry& digest_of,
                                PackageChecker& checker) {
  const Entries& entries = checker.package().entries;
  std::vector<bool> is_known(entries.size());
  // A link to a folder outside the source is found only as the files behind it are read.
  if (!checker.package().outside_links.empty()) return is_known;
  const auto may_be_known = [&](size_t index) { return digest_of(index) != nullptr; };
  if (std::ranges::none_of(std::views::iota(size_t{0}, entries.size()), may_be_known)) {
    return is_known;
  }
  try {
    const Entry records = sealed_records(path);
    const FileBytes bytes(records);
    bytes.for_each_piece([](Bytes) {});  // This checks the seal.
    PiecesIn pieces(bytes);
    std::istream stream(&pieces);
    FactsReader archive(stream);
    std::string text;
    archive(text);
    if (text != edition_of(checker)) return is_known;
    for (const Entry* entry = nullptr; pieces.sgetc() != EOF;) {
      Digest digest;
      Keepable kept;
      archive(text, cereal::binary_data(digest.value.data(), digest.value.size()), kept);
      entry = find_entry_near(entries, text, entry);
      const Digest* const now = entry != nullptr ? digest_of(entry - entries.data()) : nullptr;
      if (now == nullptr || *now != digest) continue;
      std::visit([&](auto& own) { checker.shared_facts()->recall(*entry, std::move(own)); }, kept);
      is_known[entry - entries.data()] = true;
    }
  } catch (const Error&) {
    return is_known;  // The pass reads the other files.
  }
  return is_known;
}

}  // namespace opkg
