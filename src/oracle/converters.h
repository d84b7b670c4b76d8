// Single calls through the compiler or converter that the user names, against eager mode.
#pragma once

#include "exec/manifest.h"
#include "oracle/agreement.h"

namespace tensorhound {

// The agreement's verdict, unless the contract allows the difference.
Verdict within_contract(const ConverterContract& contract, Agreement agreement, Facts& facts);

bool skips(const Compiler& compiler, DType dtype);

// With fixed and symbolic shapes, and with each of its options.
Checks checks_through(const Compiler& compiler, const std::string& name, const ApiDescription& api);

}  // namespace tensorhound
