// A program as it grows. Each new statement is run at once, so the next one can be made to fit what
// it really returned. Copy a draft to be able to go back to it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gen/programs/call_fitter.h"
#include "ir/trace.h"

namespace tensorhound {

// Runs a program eagerly. Nothing if it fails, or if what it does is not defined.
using Tracer = std::function<std::optional<ProgramTrace>(const Program&)>;

class Draft {
 public:
  Draft(const Tracer& tracer, Drawer& drawer) : tracer_(&tracer), drawer_(&drawer) {}

  // The call's own tensors become inputs. Nothing, and no change, unless it runs and gives
  // something to go on with.
  std::optional<ValueId> add(Call call, bool is_outside = false);
  // Likewise for statements of another program, with one run for all. Their references must fit.
  bool add_all(std::span<const Statement> statements);
  // Is there only once a statement has been added.
  ValueId add_input(const Tensor& tensor) { return program_.add_input({tensor}); }

  const Program& program() const { return program_; }
  const TracedValue& value(ValueId id) const { return trace_.at(id); }
  // The inputs, and then the results. What only feeds a Python number is left out.
  std::vector<Operand> tensors() const;
  std::vector<ValueId> numbers() const;
  bool is_a_view(ValueId id) const;
  // The library's calls within the compiled function. Where some have nothing to do with the
  // others, only the largest part counts, and only that is kept in the end.
  size_t length() const;

  // Its outputs are the results that nothing reads, what was written to, and now and then another.
  // Nothing if it is empty.
  std::optional<Program> finish() const;

 private:
  bool is_useful(const Statement& statement, const TracedValue& result,
                 const ProgramTrace& trace) const;

  const Tracer* tracer_;
  Drawer* drawer_;
  Program program_{.is_for_compilers = true};
  ProgramTrace trace_;
};

}  // namespace tensorhound
