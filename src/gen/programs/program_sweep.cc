#include "gen/programs/program_sweep.h"

#include <algorithm>

#include "gen/programs/inputs.h"
#include "gen/sizes.h"
#include "gen/sweep/classes.h"

namespace tensorhound {
namespace {

constexpr int kCellsToTry = 4;
constexpr int kTriesPerCell = 4;
constexpr double kShareOfLargeIntegers = 0.4;
constexpr double kShareWithAnAxisOfOne = 0.3;
constexpr double kWeightOfFloat32 = 6;
constexpr double kWeightOfOwnSizes = 6;

const Tensor* tensor_of(const Program& program, ValueId id) {
  if (is_input(id)) return &program.inputs[index_of(id)].tensor;
  const std::optional<Tensor>& seen = program.statements[index_of(id)].seen;
  return seen ? &*seen : nullptr;
}

// A call and those that make its operands, with their own ties, are what a rewrite goes by.
std::vector<std::string> chains_in(const Program& program) {
  const auto name_of_call = [&](size_t index) {
    const std::vector<ValueId> read = operands_of(program.statements[index]);
    return program.statements[index].call.signature->api +
           (std::ranges::adjacent_find(read) == read.end() ? " " : " twice ");
  };
  std::vector<std::string> chains;
  for (const size_t index : program.live()) {
    std::string& chain = chains.emplace_back(name_of_call(index));
    for (const ValueId read : operands_of(program.statements[index]))
      chain += is_input(read) ? "" : name_of_call(index_of(read));
  }
  return chains;
}

// That of the first input which is no mask.
DType main_dtype_of(const Program& program) {
  const auto found = std::ranges::find_if(
      program.inputs, [](const Input& input) { return input.tensor.dtype != DType::kBool; });
  return found == program.inputs.end() ? DType::kBool : found->tensor.dtype;
}

void retype(Program& program, DType dtype, Random& random) {
  const DType old = main_dtype_of(program);
  if (old == dtype) return;
  // Products of such numbers wrap around in 8 bits.
  const double size = random.pick(std::array{9., 100., 100.});
  for (Input& input : program.inputs) {
    Tensor& tensor = input.tensor;
    if (tensor.dtype != old || (tensor.shape.size() == 0 && program.inputs.size() > 1)) continue;
    tensor.dtype = dtype;
    if (traits(dtype).holds_whole_numbers() && !traits(old).holds_whole_numbers()) {
      tensor.low = tensor.low > 0 ? 1 : -size;
      tensor.high = size;
    }
    tensor.fit_to_dtype();
  }
  for (Statement& statement : program.statements)
    std::ranges::replace(statement.call.arguments, Value::of_dtype(old), Value::of_dtype(dtype));
}

// The first goes beyond the 24 bits of float32, and stays within those of int32.
void enlarge_integers(Program& program) {
  Tensor& first = program.inputs.front().tensor;
  if (first.dtype != DType::kInt32 && first.dtype != DType::kInt64) return;
  for (Input& input : program.inputs) {
    if (input.tensor.high > 1) input.tensor.low = std::max(1.0, input.tensor.low);
  }
  first.low = 0x1p24;
  first.high = 0x1p27;
}

void collapse_an_axis(Program& program, Random& random) {
  Shape& shape = program.inputs.front().tensor.shape;
  if (shape.size() > 0) shape[random.below(shape.size())] = 1;
}

void vary_for_a_converter(Program& program, Random& random) {
  if (random.chance(kShareOfLargeIntegers)) enlarge_integers(program);
  if (random.chance(kShareWithAnAxisOfOne)) collapse_an_axis(program, random);
}

void resize_everywhere(Program& program, int64_t old_size, int64_t size, double share,
                       Random& random) {
  for (Input& input : program.inputs) {
    for (int64_t& each : input.tensor.shape)
      each = each == old_size && random.chance(share) ? size : each;
  }
  for (Statement& statement : program.statements) {
    // A small number is more often an axis than a size, unless the call makes a constant.
    if (old_size > 3 || operands_of(statement).empty()) {
      if (random.chance(share)) replace_size(statement.call, old_size, size);
    }
  }
}

}  // namespace

std::vector<ProgramCell> cells_of_programs(const ValueLimits& limits) {
  std::vector<ProgramCell> cells;
  for (const DType dtype : kProgramDTypes) {
    for (size_t length = kShortLength; length < kLengthClasses.size(); ++length) {
      if (std::ranges::count(limits.dtypes, dtype) > 0 &&
          static_cast<double>(kLengthClasses[length].least) <= limits.max_elements)
        cells.emplace_back(dtype, length);
    }
  }
  return cells;
}

std::map<std::string, std::set<ProgramCell>> cells_in(const Program& program) {
  std::map<std::string, std::set<ProgramCell>> cells;
  for (const size_t index : program.live()) {
    const Statement& statement = program.statements[index];
    const std::vector<ValueId> read = operands_of(statement);
    const Tensor* first =
        tensor_of(program, read.empty() ? static_cast<ValueId>(index) : read.front());
    if (first == nullptr || is_of_python(statement)) continue;
    int64_t longest = 1;
    for (const int64_t size : first->shape) longest = std::max(longest, size);
    cells[statement.call.signature->api].emplace(first->dtype, class_of_longest_axis(longest));
  }
  return cells;
}

ProgramCell ProgramSweep::least_tried_by(const Program& parent) {
  const std::vector<std::string> chains = chains_in(parent);
  std::vector<double> weights;
  weights.reserve(cells_.size());
  for (const ProgramCell& cell : cells_) {
    double tries = HUGE_VAL;
    for (const std::string& chain : chains) {
      const auto found = tries_[chain].find(cell);
      tries = std::min(tries, found == tries_[chain].end() ? 0 : found->second);
    }
    const bool has_own_sizes = cell.second == kShortLength;
    const double usual = (cell.first == DType::kFloat32 ? kWeightOfFloat32 : 1) *
                         (has_own_sizes ? kWeightOfOwnSizes : 1);
    weights.push_back(has_own_sizes && cell.first == main_dtype_of(parent)
                          ? 0
                          : usual / ((1 + tries) * (1 + tries)));
  }
  const ProgramCell cell = cells_[drawer_.random().weighted(weights)];
  for (const std::string& chain : chains) ++tries_[chain][cell];
  return cell;
}

bool ProgramSweep::stretch(Program& program, size_t length_class) {
  Random& random = drawer_.random();
  const double most = drawer_.limits().max_elements;
  Shape& shape = random.pick(program.inputs).tensor.shape;
  if (shape.size() == 0) return false;
  int64_t& axis = shape[random.below(shape.size())];
  const int64_t length = std::min(draw_length(length_class, random), static_cast<int64_t>(most));
  // Axes of the same size may be tied to it, or only be equal by chance.
  const int64_t old_size = std::exchange(axis, length);
  if (old_size > 1)
    resize_everywhere(program, old_size, length, random.pick(std::array{0., 0.5, 1.}), random);
  for (size_t other = 0; other < shape.size() && shape.elements() > most; ++other) {
    if (shape[other] != length && shape[other] > 1)
      resize_everywhere(program, shape[other], shape[other] > 3 ? random.between(2, 3) : 1, 1,
                        random);
  }
  for (Input& input : program.inputs) make_periodic(input.tensor);
  return std::ranges::all_of(
      program.inputs, [&](const Input& input) { return input.tensor.shape.elements() <= most; });
}

std::optional<Program> ProgramSweep::of(const Program& parent) {
  for (int left = kCellsToTry; left > 0 && !cells_.empty() && !parent.inputs.empty(); --left) {
    const auto [dtype, length_class] = least_tried_by(parent);
    for (int tries = length_class == kShortLength ? 1 : kTriesPerCell; tries > 0; --tries) {
      Program variant = parent;
      retype(variant, dtype, drawer_.random());
      if (is_for_a_converter_) vary_for_a_converter(variant, drawer_.random());
      if (length_class != kShortLength && !stretch(variant, length_class)) continue;
      Draft draft(tracer_, drawer_);
      for (const Input& input : variant.inputs) draft.add_input(input.tensor);
      if (draft.add_all(variant.statements)) return draft.finish();
    }
  }
  return std::nullopt;
}

}  // namespace tensorhound
