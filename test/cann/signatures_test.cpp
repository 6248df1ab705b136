#include "cann/signatures.h"

#include <random>

#include "cann/metadata.h"
#include "support/sandbox.h"

namespace test {
namespace {

std::string any_dtype(std::mt19937& random) {
  return std::array{"float16", "int16", "float32", "int8", "bool", "string"}[random() % 6];
}

// Tensors may be left out, go by width, or be more than are declared.
opkg::Support any_support(std::mt19937& random) {
  const auto tensors = [&](size_t count) {
    opkg::Strings list(count, "null");
    for (std::string& tensor : list) {
      if (random() % 5 == 0) continue;
      tensor = format(R"({{"dtype": "{}", "dtype_match_mode": "{}"}})", any_dtype(random),
                      random() % 4 == 0 ? "DtypeByte" : "");
    }
    return opkg::join(list, ",");
  };
  const std::string inputs = tensors(2 + (random() % 3));
  return opkg::read_kernel_json(format(R"({{"supportInfo": {{"inputs": [{}], "outputs": [{}]}}}})",
                                       inputs, tensors(1)))
      .support;
}

}  // namespace

TEST_CASE("property: the index finds just the signatures whose dtypes a kernel serves") {
  std::mt19937 random(5);
  std::vector<opkg::Signature> signatures(100);
  for (opkg::Signature& signature : signatures) {
    signature = {{{any_dtype(random)}, {""}, {any_dtype(random)}}, {{any_dtype(random)}}};
  }
  opkg::SignatureIndex index(signatures);
  size_t matches = 0;
  for (int round = 0; round < 300; ++round) {
    const opkg::Support support = any_support(random);
    std::vector<size_t> expected;
    for (size_t place = 0; place < signatures.size(); ++place) {
      if (support.match(signatures[place]) != opkg::Support::Match::none) expected.push_back(place);
    }
    CHECK(std::ranges::equal(index.candidates(support), expected));
    matches += expected.size();
  }
  CHECK(matches > 300);
}

}  // namespace test
