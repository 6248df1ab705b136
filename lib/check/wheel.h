#pragma once

#include "cann/wheel_libraries.h"
#include "check/checker.h"
#include "container/wheel.h"

// The checks of a wheel as a whole, beside those of each vendor in it.
namespace opkg {

extern const Rule kWheelRecord;

// Checks each library against the platform tags of `name`, and looks for what it needs. With
// `must_fit_tag`, the tag "any" allows no library at all.
void check_wheel_libraries(const WheelLibraries& libraries, const WheelName& name,
                           bool must_fit_tag, Report& report);

// Runs every check on the wheel that these packages were read from, if they were. Of the options,
// the CPU and the glibc count. `checked` has what check_package() gave for each.
void check_wheel(std::span<const Package> packages, std::span<const Operators> checked,
                 const CheckOptions& options, Report& report);

}  // namespace opkg
