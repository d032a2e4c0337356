// The two ways to put the tracker in vectors: across one signal's coefficients, or across signals.
// Both add in the same order, so a signal gets the same bits from either.
//
// A layout holds a vector of coefficients in size() Vectors, and a scalar in a Scalar.
#pragma once

#include "tracker_kernel.hpp"
#include "vector.hpp"

#ifdef __GNUC__
#define VOXFORM_UNROLL _Pragma("GCC unroll 20")
#else
#define VOXFORM_UNROLL
#endif

namespace voxform::VOXFORM_PATH {

/// Adds the upper half of the parts to the lower, until one is left. Parts from `used` on are zero.
template <std::size_t half, std::size_t used, class T>
VOXFORM_INLINE T fold(T* parts) {
    if constexpr (half == 0) {
        return parts[0];
    } else {
        VOXFORM_UNROLL
        for (std::size_t i = half; i < 2 * half && i < used; ++i) parts[i - half] += parts[i];
        return fold<half / 2, used>(parts);
    }
}

/// Columns of the matrix that one pass keeps in registers, when there are too many for all.
inline constexpr std::size_t column_group = 4;
inline constexpr std::size_t max_fixed_size = 6;

constexpr std::size_t vectors_across(std::size_t order) {
    const std::size_t size = (order + width - 1) / width;
    return size <= max_fixed_size ? size : (size + column_group - 1) / column_group * column_group;
}

/// One signal. The whole matrix is kept, padded with zeros. A `fixed_size` of 0 means any.
template <std::size_t fixed_size>
struct AcrossCoefficients {
    using Scalar = double;
    static constexpr std::size_t lanes = 1;
    static constexpr std::size_t max_size = fixed_size ? fixed_size : max_tracker_order / width;
    static constexpr std::size_t n_parts = 1;

    explicit AcrossCoefficients(std::size_t order) : order(order), size_(vectors_across(order)) {}
    std::size_t size() const { return fixed_size ? fixed_size : size_; }
    std::size_t matrix_size() const { return order * size(); }
    std::size_t entry(std::size_t row, std::size_t column) const {
        return row * size() * width + column;
    }
    static constexpr bool keeps_both_triangles = true;

    VOXFORM_INLINE static Vector regressor(const Scalar* newest, std::size_t i) {
        return load(newest + i * width);
    }

    VOXFORM_INLINE static Scalar total(const Vector* parts) { return folded(parts[0]); }

    /// Q -= h h', and then product = Q f. As h_i h_j is h_j h_i, Q stays exactly symmetric.
    VOXFORM_INLINE void update_and_multiply(Vector* matrix, const Vector* update,
                                            const Scalar* newest, Vector* product) const {
        constexpr std::size_t group = fixed_size ? fixed_size : column_group;
        for (std::size_t first = 0; first < size(); first += group) {
            Vector negated[group];
            Vector sums[group]{};
            VOXFORM_UNROLL
            for (std::size_t i = 0; i < group; ++i) negated[i] = -update[first + i];
            for (std::size_t row = 0; row < order; ++row) {
                const Vector factor = splat(reinterpret_cast<const double*>(update)[row]);
                const Vector sample = splat(newest[row]);
                Vector* entries = matrix + row * size() + first;
                VOXFORM_UNROLL
                for (std::size_t i = 0; i < group; ++i) {
                    const Vector value = multiply_add(factor, negated[i], entries[i]);
                    entries[i] = value;
                    sums[i] = multiply_add(value, sample, sums[i]);
                }
            }
            VOXFORM_UNROLL
            for (std::size_t i = 0; i < group; ++i) product[first + i] = sums[i];
        }
    }

    const std::size_t order;

  private:
    VOXFORM_INLINE static double folded(Vector x) {
        double parts[width];
        std::memcpy(parts, &x, sizeof x);
        return fold<width / 2, width>(parts);
    }

    const std::size_t size_;
};

/// One signal in each lane. Only the lower triangle of the matrix is kept.
template <std::size_t fixed_order>
struct AcrossSignals {
    using Scalar = Vector;
    static constexpr std::size_t lanes = width;
    static constexpr std::size_t order = fixed_order;
    static constexpr std::size_t max_size = order;
    static constexpr std::size_t n_parts = order < width ? order : width;

    explicit AcrossSignals(std::size_t /*order*/) {}
    static constexpr std::size_t size() { return order; }
    static constexpr std::size_t matrix_size() { return triangle(order); }
    static constexpr std::size_t entry(std::size_t row, std::size_t column) {
        return triangle(row) + column;
    }
    static constexpr bool keeps_both_triangles = false;

    VOXFORM_INLINE static Vector regressor(const Scalar* newest, std::size_t i) {
        return newest[i];
    }

    VOXFORM_INLINE static Scalar total(Vector* parts) { return fold<width / 2, n_parts>(parts); }

    VOXFORM_INLINE static void update_and_multiply(Vector* matrix, const Vector* update,
                                                   const Scalar* newest, Vector* product) {
        VOXFORM_UNROLL
        for (std::size_t row = 0; row < order; ++row) {
            const Vector factor = update[row];
            const Vector sample = newest[row];
            Vector sum{};
            VOXFORM_UNROLL
            for (std::size_t column = 0; column <= row; ++column) {
                Vector& stored = matrix[entry(row, column)];
                const Vector value = multiply_add(-factor, update[column], stored);
                stored = value;
                sum = multiply_add(value, newest[column], sum);
                if (column < row) product[column] = multiply_add(value, sample, product[column]);
            }
            product[row] = sum;
        }
    }
};

}  // namespace voxform::VOXFORM_PATH
