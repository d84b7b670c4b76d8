#include "cli/kernel_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

// The digest is there so that this module changes whenever the file does.
constexpr std::string_view kLoader =
    R"(# Written by `tensorhound check`, for a file with the digest {digest:016x}.
import importlib.machinery, importlib.util, os, sys
import torch
path = os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(__file__)), {path}))
sys.path.append(os.path.dirname(path))
name = "{source}"
if name not in sys.modules:
    spec = importlib.util.spec_from_loader(name, importlib.machinery.SourceFileLoader(name, path))
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
source = sys.modules[name]
{class_name} = source.{class_name}
)";

std::vector<fs::path> python_files_in(const fs::path& folder, const fs::path& task) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".py") && !name.starts_with('_') && !name.starts_with('.') &&
        entry.is_regular_file(error) && !fs::equivalent(entry.path(), task, error))
      files.push_back(entry.path());
  }
  if (files.empty())
    throw UserError(
        fmt::format("{} holds no candidate. Put files there that end in .py and define ModelNew.",
                    printable(folder.string(), 200)));
  std::ranges::sort(files);
  return files;
}

KernelFile write_loader(const fs::path& path, bool is_task, const fs::path& folder) {
  const std::string text = read_bytes(path, is_task ? "task" : "candidate");
  std::string stem = path.stem();
  std::ranges::replace_if(
      stem, [](char letter) { return letter < '0' || !is_word_letter(letter); }, '_');
  const std::string name = fmt::format("{}_{:04x}", stem.substr(0, 60),
                                       stable_hash(fs::proximate(path).string()) >> 16 & 0xffff);
  const KernelFile file{path, (is_task ? "task_" : "candidate_") + name,
                        is_task ? "Model" : "ModelNew"};
  std::string loader = fmt::format(kLoader, fmt::arg("digest", stable_hash(text)),
                                   fmt::arg("source", "source_" + name),
                                   fmt::arg("path", quote(fs::relative(path, folder).string())),
                                   fmt::arg("class_name", file.class_name));
  if (!is_task && !contains(text, "def backward") && !contains(text, "register_autograd"))
    loader += "torch.set_grad_enabled(False)  # it defines no backward pass\n";
  write_file_atomically(folder / (file.module + ".py"), loader);
  return file;
}

}  // namespace

KernelFiles kernel_files(const std::vector<std::string>& paths, const fs::path& workspace) {
  std::vector<fs::path> candidates;
  std::error_code error;
  for (const std::string& path : std::span(paths).subspan(paths.size() > 1 ? 1 : 0)) {
    const bool is_a_folder = paths.size() > 1 && fs::is_directory(path, error);
    std::ranges::move(
        is_a_folder ? python_files_in(path, paths.front()) : std::vector<fs::path>{path},
        std::back_inserter(candidates));
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(workspace)) / "loaders";
  fs::create_directories(folder, error);
  KernelFiles files{write_loader(paths.front(), true, folder), {}, folder};
  for (const fs::path& path : candidates)
    files.candidates.push_back(write_loader(path, false, folder));
  return files;
}

std::string script_of_examples(const KernelFile& task) {
  return fmt::format(R"(import torch
from {} import source
torch.manual_seed(0)
_tensorhound_example([(source.get_init_inputs(), {{}}), (source.get_inputs(), {{}})])
)",
                     task.module);
}

}  // namespace tensorhound
