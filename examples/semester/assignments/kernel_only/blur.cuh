#pragma once

// A block is TILE x TILE threads.
constexpr int TILE = 16;
// The window reaches this far from its centre in each direction.
constexpr int RADIUS = 2;
