// A rough parse of the declarations in C++ text: which functions there are, and whose they are.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "toolchain/tokens.h"

namespace jumar::toolchain {

/// What `__aicore__` and `__global__` expand to in text that is read and not compiled.
inline constexpr std::string_view kDeviceMark = "jumar_device";

struct Declarations {
  struct Function {
    Token name;
    std::string scope;  ///< "ops::Kernel::", as far as braces show it.
    Tokens text;        ///< From the parameters' parenthesis through the body.
  };

  explicit Declarations(Tokens tokens) { read(tokens, "", false); }

  std::vector<Function> device_functions;  ///< Definitions only, as are the next.
  std::vector<Function> host_functions;    ///< Neither marked nor constexpr.
  std::set<Token> callable_on_device;      ///< Marked and constexpr functions, and classes.
  std::set<Token> writable_globals;
  /// The last word of each data member's type; empty for constants, and if members of one name
  /// differ in it.
  std::map<Token, Token> member_types;

 private:
  void read(Tokens tokens, const std::string& scope, bool in_class);
  void add_variables(Tokens head, bool in_class);
};

}  // namespace jumar::toolchain
