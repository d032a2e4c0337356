// Dynamic time warping between sequences of frames.
//
// With d(i, j) the Euclidean distance between frame i of one sequence and frame j of the other, or
// its square, and w the weight of a diagonal step:
//
//   D(0, 0) = w d(0, 0)
//   D(i, j) = min(D(i-1, j-1) + w d(i, j),  D(i-1, j) + d(i, j),  D(i, j-1) + d(i, j))
//
// The cost of a pair is D at the last frames of both. With w = 2 the weights along every path add
// up to the sum of the two lengths.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "voxform/execution.hpp"

namespace voxform {

/// Sequences laid end to end. Each has at least one frame, and all values are finite.
struct Sequences {
    std::span<const double> frames;         ///< (total length, dimension), row by row
    std::span<const std::int64_t> lengths;  ///< Frames in each sequence
    std::size_t dimension = 0;
};

struct WarpSettings {
    bool squared = false;          ///< Whether d is the squared distance
    double diagonal_weight = 1.0;  ///< w, from 1 to 2
};

/// Fills costs, of shape (first's count, second's count). Working memory is linear in the lengths.
void dtw_costs(const Sequences& first, const Sequences& second, const WarpSettings& settings,
               std::span<double> costs, const Execution& execution = {});

/// The same for a set against itself, computing each pair once.
void dtw_costs(const Sequences& sequences, const WarpSettings& settings, std::span<double> costs,
               const Execution& execution = {});

/// The steps of cheapest paths, in no set order.
struct Matches {
    std::vector<std::int64_t> reference_frames;
    std::vector<std::int64_t> sequence_frames;  ///< Rows of Sequences::frames
};

/// Aligns each sequence with one reference, of shape (length, dimension). Working memory is up to
/// 64 bytes for each pair of a reference frame and a frame of the longest sequence.
Matches dtw_matches(std::span<const double> reference, const Sequences& sequences,
                    const WarpSettings& settings, const Execution& execution = {});

}  // namespace voxform
