// Upper bounds on the Bayes error of two Gaussian classes. Equation numbers are those of Marković,
// Milosavljević and Kovačević, "Direct Evaluation of Frame-Based Nonstationary Pattern Recognition
// Methods by Using Bhattacharyya Distance".
//
//   error bound = P1^s P2^(1-s) exp(-mean term - covariance term)                       (6), (7)
//   mean term = s (1-s) / 2 (m2-m1)' M^-1 (m2-m1),  with M = (1-s) C1 + s C2            (8)
//   covariance term = 1/2 ln(|M| / (|C1|^(1-s) |C2|^s))
//
// The Bhattacharyya bound, (9) and (10), is the case s = 1/2. As printed, (8) exchanges s and 1-s
// in M and so contradicts (6), which we follow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "voxform/execution.hpp"

namespace voxform {

inline constexpr std::size_t max_bound_dimension = 2048;

/// A table of Gaussians.
struct Gaussians {
    std::span<const double> means;        ///< Rows of `dimension` values.
    std::span<const double> covariances;  ///< Rows of `dimension` squared values.
};

/// One comparison: rows of the two tables, so that a Gaussian can serve many pairs.
struct GaussianPair {
    std::int64_t mean1 = 0, covariance1 = 0, mean2 = 0, covariance2 = 0;
    double prior1 = 0.5;  ///< P1, from 0 to 1.
    double s = 0.5;       ///< From 0 to 1, or NaN for the s that makes the bound least.
};

struct Bound {
    double s, mean_term, covariance_term, error_bound;
};

/// Thrown for a covariance that is not symmetric and positive definite.
struct BadCovariance : std::invalid_argument {
    BadCovariance(int table, std::int64_t row);
    int table;  ///< 1 or 2.
    std::int64_t row;
};

/// Writes the bound of each pair.
void chernoff_bounds(std::size_t dimension, const Gaussians& first, const Gaussians& second,
                     std::span<const GaussianPair> pairs, std::span<Bound> bounds,
                     const Execution& execution = {});

}  // namespace voxform
