#pragma once

#include <compare>
#include <map>
#include <unordered_map>

#include "base/json_scan.h"
#include "cann/declarations.h"

// A signature is one choice of dtype and format for each of an op's tensors. An op declares
// several, and each kernel is compiled for one.
namespace opkg {

// "float32" for "float", and "bfloat16" for "bf16": ops-info and kernels spell them differently.
std::string usual_dtype_name(std::string_view dtype);

// An empty part stands for any.
struct TensorType {
  std::string dtype;
  std::string format;
  auto operator<=>(const TensorType&) const = default;
};

struct Signature {
  std::vector<TensorType> inputs;
  std::vector<TensorType> outputs;

  auto operator<=>(const Signature&) const = default;
  // "float16, int32 -> float16". A format is shown unless it is ND, the plain one.
  std::string text() const;
};

std::string type_text(const TensorType& type);

// Why the op's dtype and format lists do not line up, or empty.
std::string list_problem(const Declaration& op);

// Without repeats. None if the op has no lists, or if they do not line up.
std::vector<Signature> declared_signatures(const Declaration& op);

// The tensors that a kernel's JSON or a config's entry says it serves.
class Support {
 public:
  enum class Match : uint8_t { none, dtypes_only, whole };

  // `depth` is that of the keys "inputs" and "outputs".
  void take(const JsonEvent& event, size_t depth);

  bool operator==(const Support&) const = default;
  bool is_empty() const { return slots_.empty(); }
  Match match(const Signature& wanted) const;
  // True if the op requires a tensor after the last that is listed here, as when it gained one
  // since the kernel was built. A null in its place is no evidence: built-in kernels have those.
  bool lacks_tensor_of(const Declaration& op) const;
  Signature signature() const;

 private:
  friend class SignatureIndex;

  enum class Formats : uint8_t { fixed, plain_ones, any };
  struct Slot {
    TensorType type;
    uint16_t index = 0;
    bool is_output = false;
    bool matches_by_width = false;
    Formats formats = Formats::plain_ones;
    bool operator==(const Slot&) const = default;
  };

  static void take_key(std::string_view key, std::string_view value, Slot& slot);
  static Match match(const Slot& slot, const TensorType& wanted);

  std::vector<Slot> slots_;
};

// Finds the signatures that a kernel may serve without trying each, since an op can have thousands
// of both. Kernels differ in which tensors they name, so it keeps one table for each such choice.
class SignatureIndex {
 public:
  // They are of one declaration, and must outlive it.
  explicit SignatureIndex(std::span<const Signature> signatures) : signatures_(signatures) {}

  // The places of all that match, and perhaps of a few more.
  std::span<const size_t> candidates(const Support& support);

 private:
  std::span<const Signature> signatures_;
  std::map<std::string, std::unordered_map<size_t, std::vector<size_t>>> tables_;
};

}  // namespace opkg
