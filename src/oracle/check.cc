#include "oracle/check.h"

#include <fmt/format.h>

#include "oracle/verdict.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Longer than four of the widest vectors, with a tail.
constexpr int kRowLength = 67;
constexpr double kLargestExponent = 5;
constexpr double kMostDifferentiated = 32;

using Checks = std::vector<Check>;

bool has_parameter(const ApiDescription& api, std::string_view name) {
  return std::ranges::any_of(api.overloads, [&](const OverloadDescription& overload) {
    return std::ranges::any_of(overload.parameters, [&](const ParameterDescription& each) {
      return each.parameter.name == name;
    });
  });
}

bool works_in_place(const Call& call) {
  const auto flag = call.signature->index_of("inplace");
  return call.signature->api.ends_with('_') || (flag && call.effective(*flag).integer != 0);
}

void widen(Call& call) {
  for_each_tensor(call, [](Tensor& tensor) {
    if (traits(tensor.dtype).category == Category::kFloating) tensor.dtype = DType::kFloat64;
  });
}

void set_layouts(Call& call, const Nature& /*nature*/, Random& random) {
  for_each_tensor(call, [&](Tensor& tensor) {
    if (!tensor.is_sparse() && random.chance(0.7))
      tensor.layout = static_cast<Layout>(random.between(1, kDenseLayoutCount - 1));
  });
}

void make_contiguous(Call& call, const Nature& /*nature*/, Random& /*random*/) {
  for_each_tensor(call, [](Tensor& tensor) {
    if (!tensor.is_sparse()) tensor.layout = Layout::kContiguous;
  });
}

bool is_differentiable(const Census& census) {
  return census.real_elements > 0 && !census.has_complex && !census.has_empty;
}

// A large number may be an exponent, and a small one a margin that the dtype rounds away.
bool numbers_suit(const Call& call, DType dtype) {
  // Left open, it is taken from the dtype.
  if (const Value* guard = guard_against_zero(call); guard != nullptr && !guard->is_number())
    return false;
  return std::ranges::all_of(call.arguments, [&](const Value& argument) {
    const double size = std::abs(argument.number());
    return size <= kLargestExponent && (size == 0 || size > 4 * epsilon_of(dtype));
  });
}

Checks precision_checks() {
  return {{.oracle = "precision",
           .want = "in_float64(call)",
           .claim = "differs from float64",
           .reason = "The same values in float64 give `want`, and rounding the inputs does not "
                     "explain the gap.",
           .applies =
               [](const Call& call, const Census& census, const Nature&) {
                 const DType dtype = census.coarsest.value_or(DType::kFloat64);
                 return epsilon_of(dtype) > epsilon_of(DType::kFloat64) &&
                        !census.has_dtype_argument && numbers_suit(call, dtype);
               },
           .prepare = make_contiguous,
           .dtypes = Mismatch::kIsFine,
           .shapes = Mismatch::kIsIncomparable,
           .weight = 2}};
}

Checks layout_checks(const ApiDescription& api) {
  if (has_parameter(api, "storage_offset") ||
      (contains(api.doc, "storage") && contains(api.doc, "stride")))
    return {};
  const std::string reason = "Contiguous copies of the same values give `want`.";
  const auto views = [](const Call& call, const Census& census, const Nature&) {
    return census.has_views && !(census.has_expanded && works_in_place(call));
  };
  return {{.oracle = "layout",
           .want = "on_contiguous(call)",
           .claim = "depends on the memory layout",
           .reason = reason,
           .applies = views,
           .prepare = set_layouts,
           .weight = 2},
          {.oracle = "layout",
           .subject = "overlap",
           .want = "on_contiguous(call)",
           .claim = "is wrong in place on an expanded tensor, which is not refused",
           .reason = reason,
           .applies = [](const Call& call, const Census& census,
                         const Nature&) { return census.has_expanded && works_in_place(call); },
           .prepare = set_layouts,
           .is_misuse = true},
          {.oracle = "layout",
           .subject = "lazy view",
           .got = "on_lazy_views(call)",
           .claim = "is wrong on a conjugated or negated view",
           .reason = reason,
           .applies = [](const Call&, const Census& census,
                         const Nature&) { return census.coarsest.has_value(); },
           .prepare = make_contiguous,
           .premise = {"call", "on_contiguous(call)"},
           .weight = 0.5},
          {.oracle = "layout",
           .subject = "gradient",
           .got = "gradient(loss(call, 1))",
           .want = "on_contiguous(gradient(loss(call, 1)))",
           .claim = "has a gradient that depends on the memory layout",
           .reason = reason,
           .applies =
               [=](const Call& call, const Census& census, const Nature& nature) {
                 return views(call, census, nature) && is_differentiable(census);
               },
           .prepare = set_layouts,
           .premise = {"call", "on_contiguous(call)"},
           .seconds = 0.001}};
}

Checks vector_checks(const ApiDescription& api) {
  const auto in_rows = [](std::string subject, const std::string& function, std::string claim) {
    return Check{
        .oracle = "vector",
        .subject = std::move(subject),
        .got = fmt::format("all_at_once({}, {})", function, kRowLength),
        .want = fmt::format("one_by_one({}, {})", function, kRowLength),
        .claim = std::move(claim),
        .reason =
            "The operator works on each element by itself, and each element alone gives `want`.",
        .applies =
            [](const Call&, const Census& census, const Nature& nature) {
              return nature.is_elementwise() && census.tensors > 0 && !census.has_empty &&
                     census.largest_tensor <= 256;
            },
        .prepare = make_contiguous,
        .shapes = Mismatch::kIsIncomparable,
        .weight = 2,
        .seconds = 0.002};
  };
  Checks checks = {in_rows("result", "call", "depends on the tensor's length")};
  checks.push_back(in_rows("gradient", "gradient(loss(call, 0))",
                           "has a gradient that depends on the tensor's length"));
  checks.back().premise = {checks.front().got, checks.front().want};
  checks.back().seconds = 0.01;
  if (api.library.plain_cpu.empty()) return checks;
  checks.push_back(
      {.oracle = "vector",
       .want = api.library.ways.contains("without_onednn") ? "without_onednn(call)" : "call",
       .claim = "depends on the processor's features",
       .reason = fmt::format("The portable kernels ({}) give `want`.", api.library.plain_cpu),
       .prepare = make_contiguous,
       .side_of_want = Side::kPlainCpu,
       .weight = 2,
       .start_seconds = 3});
  return checks;
}

Checks checks_of_names(const Variants& variants) {
  // The method is called on the first argument, so that must be the one it is named after.
  const auto starts_with_self = [](const Call& call, const Census&, const Nature&) {
    const auto self = call.signature->index_of("input");
    return self.value_or(0) == 0 && !call.arguments.empty() &&
           call.arguments[0].kind == Kind::kTensor;
  };
  Checks checks;
  if (!variants.method.empty()) {
    checks.push_back({.oracle = "variants",
                      .subject = "method",
                      .got = "variant",
                      .claim = "differs as a method",
                      .reason = "The function gives `want`.",
                      .applies = starts_with_self,
                      .variant = variants.method,
                      .weight = 0.3});
  }
  if (!variants.in_place.empty()) {
    checks.push_back({.oracle = "variants",
                      .subject = "in place",
                      .got = "variant",
                      .claim = "differs in place",
                      .reason = "Out of place, it gives `want`.",
                      .applies = starts_with_self,
                      .prepare = make_contiguous,
                      .variant = variants.in_place,
                      .dtypes = Mismatch::kIsIncomparable,
                      .shapes = Mismatch::kIsIncomparable});
  }
  return checks;
}

Checks checks_of_out() {
  const auto has_out = [](const Call& call, const Census&, const Nature&) {
    return call.signature->index_of("out").has_value();
  };
  const std::string reason = "Without `out`, it gives `want`.";
  Checks checks;
  for (const char* layout : {"contiguous", "strided", "transposed"}) {
    checks.push_back({.oracle = "variants",
                      .subject = "out",
                      .got = fmt::format("into(call, {})", quote(layout)),
                      .claim = fmt::format("differs with a {} out=", layout),
                      .reason = reason,
                      .applies = has_out,
                      .weight = 0.5});
  }
  for (const int which : {0, -1}) {
    const std::string aliased = fmt::format("into_input(call, {})", which);
    checks.push_back({.oracle = "variants",
                      .subject = "overlap",
                      .got = aliased,
                      .claim = "is wrong when out= is an input, which is not refused",
                      .reason = reason,
                      .applies = has_out,
                      .prepare = make_contiguous,
                      .premise = {"into(call, \"contiguous\")", "call"},
                      .is_misuse = true,
                      .weight = 0.3});
    checks.push_back(checks.back());
    checks.back().subject = "lazy view";
    checks.back().got = "on_lazy_views(" + aliased + ")";
    checks.back().claim = "is wrong when out= is an input that is a conjugated or negated view";
    checks.back().premise = {aliased, "call"};
  }
  return checks;
}

Checks checks_of_schema(const ApiDescription& api) {
  // Such a name says that it breaks its schema on purpose.
  const Variants variants = contains(api.name, "unsafe") ? Variants() : api.variants;
  Checks checks = {{.oracle = "variants",
                    .subject = "fake kernel",
                    .got = "on_fake_tensors(call)",
                    .claim = "differs on fake tensors",
                    .reason = "The real kernel gives `want`, and compilers trust the fake one.",
                    .compares_numbers = false,
                    .is_exact = true,
                    .seconds = 0.002}};
  if (variants.never_mutates) {
    checks.push_back(
        {.oracle = "variants",
         .subject = "mutation",
         .got = "inputs_after(call)",
         .want = "inputs_before(call)",
         .claim = "changes an input",
         .reason = "Its schema declares no mutation, and the inputs were `want` before the call.",
         .is_exact = true,
         .weight = 0.3});
  }
  if (variants.never_aliases) {
    checks.push_back({.oracle = "variants",
                      .subject = "aliasing",
                      .got = "shares_memory(call)",
                      .want = "(lambda *inputs: False)",
                      .claim = "returns an alias of an input",
                      .reason = "Its schema declares no aliasing.",
                      .is_exact = true,
                      .weight = 0.3});
  }
  return checks;
}

// Whether the call passes an option that the docs describe as changing the gradient.
bool alters_gradient(const Call& call, std::string_view doc) {
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    const size_t start = doc.find("  " + parameter.name + " (");
    if (!parameter.is_optional || call.effective(index) == parameter.default_value) continue;
    if (contains(parameter.name, "grad")) return true;
    // Without docs, any integer may be one that picks what is left out of the gradient.
    if (doc.empty() && call.effective(index).kind == Kind::kInt) return true;
    if (start == std::string_view::npos) continue;
    const std::string_view entry =
        doc.substr(start, doc.find("):", doc.find("):", start) + 1) - start);
    if (contains(entry, "gradient") || contains(entry, "in-place")) return true;
  }
  return false;
}

Check against_differences(const ApiDescription& api, const std::string& loss, DType dtype) {
  const double step = dtype == DType::kFloat64 ? 1e-6 : 4e-3;
  const auto differences = [&](double up, double down) {
    return fmt::format("finite_differences({}, {}, {})", loss, up, down);
  };
  return {
      .oracle = "gradient",
      .subject = "gradient",
      .got = "gradient(" + loss + ")",
      .want = differences(step, step),
      .claim = "has a wrong gradient",
      .reason = "The function is smooth here, and its finite differences give `want`.",
      .applies =
          [=, doc = api.doc](const Call& call, const Census& census, const Nature& nature) {
            return is_differentiable(census) && census.coarsest == dtype &&
                   census.elements <= kMostDifferentiated && !census.has_dtype_argument &&
                   nature.takes_float64 == (dtype == DType::kFloat64) &&
                   !alters_gradient(call, doc);
          },
      .prepare =
          [](Call& call, const Nature& nature, Random& random) {
            make_contiguous(call, nature, random);
            if (nature.takes_float64) widen(call);
          },
      .estimates = {differences(step, 0), differences(0, step), differences(4 * step, 4 * step)},
      .dtypes = Mismatch::kIsFine,
      .shapes = Mismatch::kIsIncomparable,
      .weight = 2,
      .seconds = 0.003};
}

Checks gradient_checks(const ApiDescription& api) {
  // Where one of many right answers is picked, as of a basis, its slope means nothing.
  if (mentions_any(api.doc, {"are not unique", "not necessarily unique"})) return {};
  // A leaf of the graph may not be changed in place.
  const bool needs_copies = (api.name.ends_with('_') || has_parameter(api, "inplace")) &&
                            api.library.ways.contains("on_contiguous");
  const std::string loss = needs_copies ? "loss(on_contiguous(call), 1)" : "loss(call, 1)";
  const Check reverse = against_differences(api, loss, DType::kFloat64);
  Check forward = reverse;
  forward.subject = "forward gradient";
  forward.got = "forward_gradient(" + loss + ")";
  forward.claim = "has a wrong gradient in forward mode";
  Check second = against_differences(api, "loss(" + reverse.got + ", 1)", DType::kFloat64);
  second.subject = "second gradient";
  second.claim = "has a wrong second derivative";
  forward.premise = second.premise = {reverse.got, reverse.want};
  forward.seconds = second.seconds = 0.01;
  return {reverse, forward, second, against_differences(api, loss, DType::kFloat32)};
}

Checks compile_checks(const ApiDescription& api) {
  // A compiler has random generators of its own.
  if (has_parameter(api, "seed")) return {};
  const double seconds = api.library.compile_seconds;
  const Check compiled = {.oracle = "compile",
                          .subject = "compiled",
                          .got = "compiled(call)",
                          .claim = "differs when compiled",
                          .reason = "Eager mode gives `want`.",
                          .applies =
                              [](const Call& call, const Census& census, const Nature&) {
                                return !call.signature->constructor_arity && census.tensors > 0 &&
                                       census.largest_tensor <= 256 &&
                                       !(census.has_expanded && works_in_place(call));
                              },
                          .side = Side::kCompiler,
                          .reports_raising = true,
                          .weight = api.library.ways.contains("lowered") ? 6. : 10.,
                          .seconds = seconds,
                          .start_seconds = 1 + seconds,
                          .values_per_shape = 16};
  Check decomposed = compiled;
  decomposed.got = "decomposed(call)";
  decomposed.weight = 5;
  decomposed.seconds = 0.15;
  Check lowered = decomposed;
  lowered.got = compiled.got;
  lowered.scout = "lowered(call)";
  lowered.compares_numbers = false;
  lowered.values_per_shape = 1;
  lowered.weight = 12;
  lowered.seconds = 0.25;
  return {decomposed, lowered, compiled};
}

Checks checks_by_options(const OracleOptions& options) {
  Checks checks;
  if (!options.device.empty()) {
    checks.push_back(
        {.oracle = "device",
         .subject = "device",
         .got = fmt::format("on_device(call, {})", quote(options.device)),
         .claim = "differs on " + options.device,
         .reason = "The CPU gives `want`, and rounding the inputs does not explain the gap.",
         .side = Side::kDevice,
         .reports_raising = true,
         .weight = 20});
  }
  if (!options.against.empty()) {
    checks.push_back({.oracle = "version",
                      .subject = "version",
                      .claim = "differs from the other install",
                      .reason = "The other install gives `want`.",
                      .side_of_want = Side::kOtherInstall,
                      .reports_raising = true,
                      .weight = 20});
  }
  if (!options.reference.empty()) {
    checks.push_back({.oracle = "reference",
                      .subject = "reference",
                      .want = "variant",
                      .claim = "differs from the reference",
                      .reason = options.reference + " gives `want`.",
                      .prepare = make_contiguous,
                      .variant = options.reference,
                      .dtypes = Mismatch::kIsFine,
                      .weight = 20});
  }
  return checks;
}

Checks memory_checks(const ApiDescription& api) {
  Checks checks;
  for (const char* side : {"end", "start"}) {
    checks.push_back({.oracle = "memory",
                      .got = fmt::format("fenced(call, {}, 0)", quote(side)),
                      .claim = fmt::format("reaches past the {} of an input", side),
                      .applies = [](const Call&, const Census& census,
                                    const Nature&) { return census.elements > 0; },
                      .prepare = make_contiguous,
                      .second_opinion = fmt::format("fenced(call, {}, 512)", quote(side)),
                      .dtypes = Mismatch::kIsFine,
                      .shapes = Mismatch::kIsIncomparable,
                      .compares_numbers = false,
                      .is_exact = true,
                      .weight = 1.5});
  }
  // What works in place has new memory only where it is asked to grow.
  if (contains(lowercase(api.doc), "uninitiali") || api.name.ends_with('_')) return checks;
  checks.push_back({.oracle = "memory",
                    .subject = "uninitialised",
                    .got = std::string(kOnSoiledHeap),
                    .want = std::string(kOnCleanHeap),
                    .claim = "returns uninitialised memory",
                    .reason = "Only what the heap held before the call differs: zeros for `want`, "
                              "other bytes for `got`.",
                    .shapes = Mismatch::kIsIncomparable,
                    .weight = 2});
  return checks;
}

bool has_ways_for(const Check& check, const Library& library) {
  for (const std::string& way : {check.got, check.want, check.scout}) {
    for (const std::string& piece : split(way, '(')) {
      const bool is_called = contains(way, piece + "(");
      if (is_called && is_identifier(piece) && !library.ways.contains(piece)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Check> checks_for(const ApiDescription& api, const OracleOptions& options) {
  Checks checks;
  for (const Checks& family :
       {precision_checks(), layout_checks(api), vector_checks(api), checks_of_names(api.variants),
        checks_of_out(), checks_of_schema(api), gradient_checks(api), compile_checks(api),
        checks_by_options(options), memory_checks(api)}) {
    std::ranges::copy_if(family, std::back_inserter(checks), [&](const Check& check) {
      return options.includes(check.oracle) && has_ways_for(check, api.library);
    });
  }
  return checks;
}

}  // namespace tensorhound
