#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "voxform/frame_classifier.hpp"

namespace voxform {

inline void require(bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(rule);
}

/// Refuses NaN, infinity and values past max_magnitude.
inline void require_in_range(const char* name, std::span<const double> values) {
    // Magnitudes order as their bits do, with NaN last. Unlike a comparison, this vectorises.
    constexpr auto limit = std::bit_cast<std::uint64_t>(max_magnitude);
    std::uint64_t excess = 0;
    for (const double value : values)
        excess |= limit - std::bit_cast<std::uint64_t>(std::abs(value));
    if (excess >> 63 == 0) return;
    throw std::invalid_argument(
        std::string(name) + " must be finite and at most 1e100 in magnitude; rescale the values");
}

}  // namespace voxform
