// A program that runs under the jail (jail/main.cc): confined, in a scratch folder, and dead with
// all its descendants once this object or the engine is gone.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "exec/worker_options.h"

namespace tensorhound {

class Descriptor {
 public:
  Descriptor() = default;
  // Takes what a system call returned, and throws if that was a failure.
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_ = -1;
};

// Two connected sockets that keep message boundaries.
std::pair<Descriptor, Descriptor> make_socket_pair();

class JailedProcess {
 public:
  struct Options {
    std::vector<std::string> command;
    std::vector<std::string> environment{};  // NAME=VALUE over the engine's own, or NAME to unset
    std::vector<int> descriptors{};          // become 3, 4, ...
    uint64_t memory_bytes = 0;
  };

  explicit JailedProcess(const Options& options);
  JailedProcess(const JailedProcess&) = delete;
  JailedProcess& operator=(const JailedProcess&) = delete;
  ~JailedProcess();

  Confinement confinement() const { return confinement_; }

  // Collects output until one of the descriptors can be read, and returns that one. Returns nothing
  // after the time given, when the program has ended, or when much output has come.
  std::optional<int> wait(std::initializer_list<int> descriptors, double seconds);

  // Set once the program has ended.
  std::optional<int> wait_status() const { return wait_status_; }

  // Standard output and error together, since clear_output().
  const std::string& last_output() const { return last_output_; }
  size_t output_bytes() const { return output_bytes_; }
  void clear_output();

 private:
  bool read_output();

  Descriptor lifeline_;
  Descriptor output_;
  pid_t jail_ = 0;
  Confinement confinement_;
  std::optional<int> wait_status_;
  std::string last_output_;
  size_t output_bytes_ = 0;
};

}  // namespace tensorhound
