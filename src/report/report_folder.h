// The folder that a report goes to, which may also hold files of the user's.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace tensorhound {

// `files` has the text for each relative path. The drafts of issues that are not among them are
// removed. Throws UserError, before it changes anything, if it would replace a file that is not
// from an earlier report.
void write_report_folder(const std::filesystem::path& folder,
                         const std::map<std::string, std::string>& files);

}  // namespace tensorhound
