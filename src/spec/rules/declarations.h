// Values, signatures and calls as a rule file spells them. Readers throw RuleError.
#pragma once

#include <string>

#include "ir/call.h"
#include "spec/rules/tokens.h"

namespace tensorhound {

// torch.gather(input: tensor, dim: int, index: tensor, *, sparse_grad: bool = false)
std::string to_text(const Signature& signature);
Signature read_signature(TokenStream& tokens);

// (input=tensor(float32, [2, 3], -1, 1), dim=0)
std::string arguments_to_text(const Call& call);
Call read_arguments(TokenStream& tokens, const SignaturePtr& signature);

}  // namespace tensorhound
