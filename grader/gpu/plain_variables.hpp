#pragma once

#include <string>

namespace kgrade {

/// The same cubin, with each `__managed__` variable a plain `__device__` one, so that loading it asks the card for no
/// managed memory. The two differ only by a flag of the symbol.
std::string with_plain_variables(std::string cubin);

}  // namespace kgrade
