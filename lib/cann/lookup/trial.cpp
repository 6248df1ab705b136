#include "cann/lookup/trial.h"

#include <unordered_set>

#include "base/path.h"

namespace opkg {
namespace {

using Attempts = std::vector<Trial::Attempt>;

// The loaders that may serve the op. If there are two, opkg cannot see which one does.
std::vector<LoaderKind> loaders_of(const Scope& scope) {
  using enum LoaderKind;
  const ApiTraits& api = scope.operators.api_traits();
  // The toolkit keeps its APIs elsewhere, and many of its ops have none.
  if (scope.operators.package().vendor == kBuiltInVendor) return {graph, hand_written};
  // aclnn never sees a linked registry, and the per-op tables beside it are judged by themselves.
  if (scope.medium == Medium::folder && !scope.operators.package().table_files.empty()) {
    return {graph};
  }
  if (!api.is_known) return {generated, hand_written};
  if (!scope.op.is_called_by_api) return {graph};
  // CANN gives this name to a generated API that a hand-written one wraps.
  if (!api.has_hand_written || scope.operators.apis().contains("aclnnInner" + scope.op.type)) {
    return {generated};
  }
  return api.has_generated ? std::vector{generated, hand_written} : std::vector{hand_written};
}

std::unique_ptr<Loader> make_loader(LoaderKind kind, const Scope& scope) {
  if (kind == LoaderKind::generated) return generated_loader(scope);
  return kind == LoaderKind::hand_written ? hand_written_loader(scope) : graph_loader(scope);
}

// A loader launches whatever its index names, so only this comparison shows a mix-up.
std::optional<Failure> compare_kernel(const Scope& scope, const Call& call, const Lookup& lookup,
                                      KernelFinder& kernels) {
  const auto* const kernel = scope.facts().of<KernelJson>(*lookup.json);
  if (kernel == nullptr) return std::nullopt;
  const Operator* const owner = scope.operators.owner_of(*lookup.json);
  const bool is_foreign = owner != nullptr && owner != &scope.op;
  const Fit fit = fit_of(kernel->support, call);
  if (fit >= Fit::compatible && !is_foreign) return std::nullopt;
  // A kernel for similar types, such as int32 for int64, may be a stand-in on purpose. It is a
  // mix-up only if the op also has a kernel that fits the call.
  if (fit != Fit::wrong && kernels.find(call).empty()) return std::nullopt;
  return failure_of(Fault::wrong_kernel, *lookup.index,
                    format("it sends {} of {} to {}, which is built for {}", call.text(),
                           scope.op.type, name_of(lookup.object->path),
                           is_foreign ? owner->type : kernel->support.signature().text()));
}

Failure explain(const Scope& scope, const Loader& loader, LoaderKind kind, const Call& call,
                const Lookup& miss, KernelFinder& kernels) {
  // A hand-written API can convert its tensors, so only a kernel for these very types proves that
  // the call was meant to arrive as it is.
  std::vector<const BuiltKernel*> missed = kernels.find(call, Fit::exact);
  if (missed.empty() && kind != LoaderKind::hand_written) missed = kernels.find(call);
  if (!missed.empty() && miss.index != nullptr) return loader.explain_miss(miss, *missed.front());
  return scope.failure(Fault::no_kernel_for_call,
                       format("{} declares {} on {}, but has no kernel for that", scope.op.type,
                              call.text(), scope.soc));
}

Attempts make_calls(const Scope& scope, LoaderKind kind, const std::vector<Call>& calls) {
  const std::unique_ptr<Loader> loader = make_loader(kind, scope);
  // Generated APIs before CANN 8.5 never ask for a deterministic kernel.
  const bool asks_both =
      kind != LoaderKind::generated || scope.operators.api_traits().asks_for_determinism;
  KernelFinder kernels(scope.cell());
  Attempts attempts;
  for (size_t index = 0; index < calls.size(); ++index) {
    const Call& call = calls[index];
    if (call.is_deterministic && !asks_both) continue;
    for (Lookup& lookup : loader->look_up(call)) {
      if (!lookup.position && !lookup.failure) {
        lookup.failure = explain(scope, *loader, kind, call, lookup, kernels);
      } else if (!lookup.has_failed()) {
        lookup.meets(compare_kernel(scope, call, lookup, kernels));
      }
      attempts.push_back({index, kind, std::move(lookup)});
    }
  }
  return attempts;
}

bool is_miss(const Lookup& lookup) {
  return !lookup.position && lookup.failure &&
         lookup.failure->weight != Failure::Weight::process_wide;
}

// A call that finds no kernel is not always the end of it.
void weigh_misses(const Scope& scope, LoaderKind kind, Attempts& attempts) {
  const ApiTraits& api = scope.operators.api_traits();
  const bool is_surely_generated = kind == LoaderKind::generated && api.is_known;
  const bool finds_something = std::ranges::any_of(
      attempts, [](const Trial::Attempt& attempt) { return attempt.lookup.position.has_value(); });
  // A hand-written API may convert its tensors to those of a kernel that it does find.
  // The toolkit's own set declares many types that only graphs compile.
  const bool may_convert = scope.operators.package().vendor == kBuiltInVendor ||
                           (kind == LoaderKind::hand_written && api.is_known &&
                            (finds_something || scope.op.apis.empty()));
  for (Trial::Attempt& attempt : attempts) {
    std::optional<Failure>& failure = attempt.lookup.failure;
    if (!failure || !is_miss(attempt.lookup)) continue;
    bool is_certain = kind != LoaderKind::graph;  // Graphs compile what they do not find.
    if (scope.cell().kernels == 0) {
      failure = scope.failure(
          Fault::no_kernel_for_op,
          format("{} is declared for {}, but has no kernel for it", scope.op.type, scope.soc));
      // An op with no kernels at all is a finding about its API.
      is_certain = is_surely_generated && scope.op.has_kernels();
    } else if (may_convert && failure->fault == Fault::no_kernel_for_call) {
      is_certain = false;
    }
    if (!is_certain) failure->weight = Failure::Weight::doubtful;
  }
}

// Where either of two loaders may be the op's, it fails only if both do.
Attempts either_of(const Scope& scope, Attempts first, Attempts second) {
  const auto count_failures = [](const Attempts& attempts) {
    return std::pair(
        std::ranges::any_of(attempts, [](const auto& one) { return one.lookup.has_failed(); }),
        std::ranges::any_of(attempts,
                            [](const auto& one) { return one.lookup.failure.has_value(); }));
  };
  // A hand-written API finds more kinds of kernel, and so goes first where the two do equally well.
  if (count_failures(second) <= count_failures(first)) std::swap(first, second);
  const bool one_works = !count_failures(first).first;
  for (Trial::Attempt& attempt : second) {
    std::optional<Failure>& failure = attempt.lookup.failure;
    if (one_works && failure && failure->weight != Failure::Weight::process_wide) {
      const bool is_about_summary =
          attempt.loader == LoaderKind::generated && !attempt.lookup.position &&
          (failure->fault == Fault::summary_missing || failure->fault <= Fault::json_nonstandard);
      // That an op's keys suit only one loader is normal. A file that the other lacks is not.
      if (is_miss(attempt.lookup) && !is_about_summary) continue;
      // Some API of such a library needs the summary, whichever op it is for.
      if (!is_about_summary || !scope.operators.api_traits().has_generated) {
        failure->weight = Failure::Weight::doubtful;
      }
    }
    first.push_back(std::move(attempt));
  }
  return first;
}

}  // namespace

bool Trial::Attempt::has_kernel() const {
  const bool fails_before_tiling = lookup.failure && lookup.failure->is_certain() &&
                                   lookup.failure->fault < Fault::tiling_missing;
  return lookup.object != nullptr && !fails_before_tiling;
}

bool Trial::serves_any_call() const { return std::ranges::any_of(attempts, &Attempt::has_kernel); }

bool Trial::matches_any_call() const {
  return std::ranges::any_of(attempts,
                             [](const Attempt& one) { return one.lookup.position.has_value(); });
}

Trial try_calls(const Scope& scope) {
  // No loader takes part in a direct launch.
  if (!scope.op.device_objects.empty()) return {};
  Trial trial{calls_of(scope.cell())};
  for (const LoaderKind kind : loaders_of(scope)) {
    Attempts attempts = make_calls(scope, kind, trial.calls);
    weigh_misses(scope, kind, attempts);
    trial.attempts = trial.attempts.empty()
                         ? std::move(attempts)
                         : either_of(scope, std::move(trial.attempts), std::move(attempts));
  }
  std::unordered_set<const Entry*> wanted;
  for (const Trial::Attempt& attempt : trial.attempts) wanted.insert(attempt.lookup.json);
  for (const BuiltKernel& kernel : scope.cell().built) {
    if (!wanted.contains(kernel.json)) trial.unchosen.push_back(&kernel);
  }
  if (trial.unchosen.empty()) return trial;
  KernelFinder kernels(scope.cell());
  for (const Call& call : trial.calls) {
    for (const BuiltKernel* const kernel : kernels.find(call)) wanted.insert(kernel->json);
  }
  std::erase_if(trial.unchosen, [&](const BuiltKernel* kernel) {
    if (!wanted.contains(kernel->json)) trial.undeclared.push_back(kernel);
    return !wanted.contains(kernel->json);
  });
  return trial;
}

std::vector<OfferedSignature> offered_signatures(const Scope& scope) {
  const Trial trial = try_calls(scope);
  const Declaration* const declared = scope.cell().declaration;
  std::vector<OfferedSignature> offered;
  std::map<Signature, size_t> places;
  const auto offer = [&](Signature signature, bool is_declared) -> OfferedSignature& {
    const auto [place, is_new] = places.try_emplace(signature, offered.size());
    if (is_new) offered.push_back({std::move(signature), is_declared});
    return offered[place->second];
  };
  for (const Trial::Attempt& attempt : trial.attempts) {
    const Call& call = trial.calls[attempt.call];
    if (call.is_any() || call.is_deterministic) continue;
    OfferedSignature& row = call.column ? offer(signature_in(*declared, *call.column), true)
                                        : offer(call.signature(), false);
    row.is_built = row.is_built || attempt.has_kernel();
  }
  for (const BuiltKernel* const kernel : trial.undeclared) {
    offer(kernel->support->signature(), false).is_built = true;
  }
  return offered;
}

std::string_view loader_name(LoaderKind loader) {
  if (loader == LoaderKind::generated) return "generated API";
  return loader == LoaderKind::hand_written ? "hand-written API" : "graph engine";
}

}  // namespace opkg
