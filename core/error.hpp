#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace lapsrl {

/// The base of everything that the library throws on purpose.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument, file or call order. The call that throws it has changed nothing.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A bad field of an options struct. The config reader uses `key` to find the line.
class OptionError : public InputError {
 public:
  /// `key` is the field's name, or a dotted path such as "components.1.std".
  OptionError(std::string key, std::string problem)
      : InputError(key + ": " + problem), key_(std::move(key)), problem_(std::move(problem)) {}

  const std::string& key() const { return key_; }
  const std::string& problem() const { return problem_; }

 private:
  std::string key_;
  std::string problem_;
};

/// A store that cannot be read or written now, as when its disk is full or its lock stays taken.
/// The call that throws it has changed nothing, and can be made again.
class StoreError : public Error {
 public:
  using Error::Error;
};

/// A computation on valid input that could not give a finite result.
class NumericalError : public Error {
 public:
  using Error::Error;
};

}  // namespace lapsrl
