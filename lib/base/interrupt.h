#pragma once

#include <exception>

namespace opkg {

// Unwinds the job after a signal, so that destructors remove its temporary files.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

void catch_interrupts();
void stop_if_interrupted();

// Ends the process by the signal that was caught, if one was, as a shell expects.
void die_if_interrupted();

}  // namespace opkg
