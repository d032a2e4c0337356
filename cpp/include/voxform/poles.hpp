// The poles of AR models x[n] ~ a_1 x[n-1] + ... + a_p x[n-p]: the roots of
// z^p - a_1 z^(p-1) - ... - a_p.
#pragma once

#include <complex>
#include <cstddef>
#include <span>

#include "voxform/execution.hpp"

namespace voxform {

inline constexpr std::size_t max_model_order = 512;

/// Both spans hold a row of `order` values for each model. Poles are sorted by angle, in (-pi, pi].
/// A row is NaN where the iteration does not settle, as with repeated poles.
void ar_poles(std::span<const double> coefficients, std::size_t order,
              std::span<std::complex<double>> poles, const Execution& execution = {});

}  // namespace voxform
