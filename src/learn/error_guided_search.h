// Looks for valid calls where no rule is known yet. An error message that few calls reach lies deep
// in the library's checks, so the calls that reach it are the ones to mutate.
#pragma once

#include <map>

#include "exec/outcome.h"
#include "gen/mutator.h"

namespace tensorhound {

bool is_type_error(const Outcome& outcome);

class ErrorGuidedSearch {
 public:
  ErrorGuidedSearch(SignaturePtr signature, Drawer& drawer)
      : signature_(std::move(signature)),
        drawer_(drawer),
        random_(drawer.random()),
        mutator_(drawer) {}

  // The same parameters, with wider types.
  void widen(SignaturePtr signature) {
    signature_ = std::move(signature);
    calls_since_progress_ = 0;
  }
  Call propose();
  void observe_rejection(const Call& call, const Outcome& outcome);

  // How many calls ago the last new message came.
  size_t calls_since_progress() const { return calls_since_progress_; }

 private:
  struct Rejection {
    Call call;
    std::string message;
  };
  struct Frontier {
    std::vector<Rejection> samples;
    bool is_type_error = false;
    double hits = 0;
    double tries = 0;
  };

  void follow_message(Call& call, const std::string& message);
  void assign_to_some(Call& call, const std::vector<Slot>& slots, Field field, double value);
  bool follow_numbers(Call& call, const std::vector<Slot>& slots,
                      const std::vector<double>& numbers);
  void change(Call& call, Slot slot);

  SignaturePtr signature_;
  Drawer& drawer_;
  Random& random_;
  Mutator mutator_;
  std::map<std::string, size_t> indexes_;
  std::vector<Frontier> frontiers_;
  std::vector<double> weights_;
  size_t calls_since_progress_ = 0;
};

}  // namespace tensorhound
