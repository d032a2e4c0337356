#include "voxform/poles.hpp"
#include "poles_kernel.hpp"
#include "roots.hpp"

namespace voxform::VOXFORM_PATH {

void find_poles(const double* coefficients, std::size_t models, std::size_t order, double* poles) {
    constexpr double tolerance = 1e-18;  // Convergence is cubic, so such a step ends at rounding.
    constexpr int sweeps = 60;
    Vector a[max_model_order], re[max_model_order], im[max_model_order], moved[max_model_order];
    for (std::size_t first = 0; first < models; first += width) {
        for (std::size_t l = 0; l < width; ++l) {
            const double* model = coefficients + smaller(first + l, models - 1) * order;
            std::size_t degree = order;  // Each trailing zero is a pole at the origin.
            while (degree > 0 && model[degree - 1] == 0) --degree;
            const double share = 1 / larger(static_cast<double>(degree), 1.0);
            const double turn_re = ::cos(6.283185307179586 * share);
            const double turn_im = ::sin(6.283185307179586 * share);
            // Guesses go round a circle, askew, since conjugates could never part into real roots.
            const double radius = degree > 0 ? ::pow(::fabs(model[degree - 1]), share) : 0;
            double x = radius * ::cos(2 * share), y = radius * ::sin(2 * share);
            for (std::size_t k = 0; k < order; ++k) {
                set_lane(a[k], l, model[k]);
                set_lane(re[k], l, k < degree ? x : 0);
                set_lane(im[k], l, k < degree ? y : 0);
                set_lane(moved[k], l, k < degree ? 1 : 0);
                const double turned = x * turn_re - y * turn_im;
                y = x * turn_im + y * turn_re, x = turned;
            }
        }
        refine_roots(a, order, re, im, moved, splat(tolerance), sweeps);
        for (std::size_t l = 0; l < smaller(width, models - first); ++l) {
            for (std::size_t k = 0; k < order; ++k) {
                double* pole = poles + 2 * ((first + l) * order + k);
                pole[0] = lane(moved[k], l) <= tolerance ? lane(re[k], l) : NAN;
                pole[1] = lane(im[k], l);
            }
        }
    }
}

}  // namespace voxform::VOXFORM_PATH
