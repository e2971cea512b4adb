// For the signal handlers that tear a thread out of the user's code.
#pragma once

#include <csignal>

namespace jumar::report {

/// The instruction at which a signal found the thread. `context` is the handler's third argument.
char* interrupted_code(const void* context);

/// Finishes the integer division that has trapped, with a quotient of 0 and the dividend as its
/// remainder, as Arm does. False if the thread is at no division.
bool skip_division(void* context);

/// Whether the handler of a timer's `alarm` must return, because the thread is in the C or C++
/// library or in jumar, whose locks it would keep. The timer then rings again at once. `attempt`
/// counts these calls, so that a loop which never comes out is left in the end.
bool postpone_escape(const siginfo_t& alarm, const void* context, int attempt);

}  // namespace jumar::report
