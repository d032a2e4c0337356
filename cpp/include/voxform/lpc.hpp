// Linear prediction frame by frame: x[n] ~ a_1 x[n-1] + ... + a_p x[n-p], with error e[n].
//
// A frame holds N samples, and nothing outside it is read. With a window w:
// - autocorrelation: a minimises the sum of e[n]^2 over all n for the signal w[n] x[n], taken as
//   zero outside the frame. The variance is that sum over the sum of w[n]^2.
// - covariance: a minimises the sum of w[n] e[n]^2 for p <= n < N. The variance is that sum over
//   the sum of those w[n].
#pragma once

#include <cstddef>
#include <span>

#include "voxform/execution.hpp"

namespace voxform {

enum class LpcMethod { autocorrelation, covariance };

struct LpcSettings {
    std::size_t order;         ///< p, from 1 to max_model_order
    std::size_t frame_length;  ///< N, above p
    std::size_t hop;           ///< Frame j starts at sample j * hop.
    LpcMethod method = LpcMethod::autocorrelation;
};

/// The number of whole frames in a signal. Throws std::invalid_argument for bad settings.
std::size_t lpc_frame_count(std::size_t length, const LpcSettings& settings);

/// `signals` holds rows of `length` samples, and `window` N values, or none for w = 1.
/// `coefficients` gets p values for each frame of each signal, and `variance` one.
void lpc(std::span<const double> signals, std::size_t length, const LpcSettings& settings,
         std::span<const double> window, std::span<double> coefficients, std::span<double> variance,
         const Execution& execution = {});

}  // namespace voxform
