#include "voxform/formants.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "formant_paths.hpp"
#include "kernels/formant_kernels.hpp"
#include "pitch.hpp"

namespace voxform {
namespace {

constexpr double usual_pitch = 160;
constexpr double usual_spacing = 1120;
constexpr double spacing_power = 0.3;
constexpr double known_spacing_gain = 1;
constexpr double later_seconds = 0.00006;
constexpr double earlier_seconds = 0.00022;
constexpr double weight_floor = 0.45;
constexpr double floor_power = -2;

constexpr double free_low = 11;
constexpr double free_high = 15;
constexpr double known_low = 1;
constexpr double known_high = 3;

void check(std::size_t length, const FrameTimes& times, const FormantSettings& settings) {
    if (!(settings.sample_rate >= 2000 && settings.sample_rate <= 48000 &&
          settings.window_length >= 0.005 && settings.window_length <= 0.2 &&
          settings.n_formants >= 1 && settings.n_formants <= max_formants &&
          settings.spacing >= 0)) {
        throw std::invalid_argument(
            "a formant setting is outside the range that formants.hpp gives");
    }
    if (times.count > 0 &&
        !(times.first >= 0 && times.step >= 1e-4 &&
          times.at(times.count - 1) * settings.sample_rate <= static_cast<double>(length))) {
        throw std::invalid_argument("frames must lie in the signal, at least 0.1 ms apart");
    }
}

/// It is 0 for a constant frame, whatever rounding leaves.
double variance(std::span<const float> frame) {
    const auto size = static_cast<double>(frame.size());
    const auto wide = [](double x) { return x; };
    const double mean =
        std::transform_reduce(frame.begin(), frame.end(), 0.0, std::plus(), wide) / size;
    const double power = std::transform_reduce(frame.begin(), frame.end(), 0.0, std::plus(),
                                               [](double x) { return x * x; }) /
                         size;
    return power - mean * mean > 1e-11 * power ? power - mean * mean : 0;
}

std::vector<double> sine_window(std::ptrdiff_t length) {
    std::vector<double> window(length);
    for (std::ptrdiff_t n = 0; n < length; ++n) {
        const double phase =
            std::numbers::pi * (static_cast<double>(n) + 0.5) / static_cast<double>(length);
        window[n] = std::sin(phase);
    }
    return window;
}

/// Two poles for each formant in the band, and a few more for the source.
PoleFit plan_fit(const FormantSettings& settings) {
    const double band = settings.sample_rate / 2;
    const bool known = settings.spacing > 0;
    const double poles = known ? 2 * band / settings.spacing : 13 * band / 6000;
    const auto order = [&](double extra) {
        return std::clamp<std::ptrdiff_t>(std::lround(poles + extra), 2, max_formant_order);
    };
    return {.lowest_order = order(known ? known_low : free_low - 13),
            .highest_order = order(known ? known_high : free_high - 13),
            .window = nullptr,
            .robust = settings.robust,
            .later_decay = std::exp(-1 / (later_seconds * settings.sample_rate)),
            .earlier_decay = std::exp(-1 / (earlier_seconds * settings.sample_rate)),
            .weight_floors = nullptr};
}

}  // namespace

FormantTracks track_formants(std::span<const float> signal, const FrameTimes& times,
                             const FormantSettings& settings) {
    check(signal.size(), times, settings);
    const double rate = settings.sample_rate;
    const std::ptrdiff_t length = std::lround(settings.window_length * rate);
    const std::ptrdiff_t margin = length + max_formant_order;
    std::vector<float> padded(signal.size() + 2 * margin);
    std::ranges::copy(signal, padded.begin() + margin);
    const auto start_of = [&](std::size_t t) {
        return margin + std::lround(times.at(t) * rate) - length / 2;
    };

    FormantTracks tracks;
    const std::size_t n_formants = settings.n_formants;
    if (times.count == 0) return tracks;
    tracks.frequencies.assign(times.count * n_formants, NAN);
    tracks.bandwidths = tracks.frequencies;
    tracks.confidence.resize(times.count);
    for (std::size_t t = 0; t < times.count; ++t) {
        tracks.intensity.push_back(variance(std::span(padded).subspan(start_of(t), length)));
    }
    tracks.pitch = track_pitch(signal, rate, times, tracks.intensity);

    const auto voiced = [&](std::size_t t) { return !std::isnan(tracks.pitch[t]); };
    std::vector<std::size_t> chosen;
    std::vector<std::ptrdiff_t> starts;
    std::vector<double> spacings, floors;
    for (std::size_t t = 0; t < times.count; ++t) {
        if (!voiced(t) && !(settings.keep_unvoiced && tracks.intensity[t] > 0)) continue;
        const double height = voiced(t) ? tracks.pitch[t] / usual_pitch : 1;
        chosen.push_back(t);
        starts.push_back(start_of(t));
        // Higher voices tend to come from shorter vocal tracts.
        spacings.push_back(settings.spacing > 0 ? known_spacing_gain * settings.spacing
                                                : usual_spacing * std::pow(height, spacing_power));
        floors.push_back(weight_floor * std::pow(height, floor_power));
    }

    const auto window = sine_window(length);
    PoleFit fit = plan_fit(settings);
    fit.window = window.data();
    fit.weight_floors = floors.data();
    const std::size_t models = fit.highest_order - fit.lowest_order + 1, row = fit.highest_order;
    std::vector<LogPole> poles(chosen.size() * models * row);
    VOXFORM_KERNEL(fit_poles)({padded.data(), starts.data(), chosen.size(), length}, fit,
                              poles.data());

    // A run is all voiced or all unvoiced, so that keeping the latter does not change the former.
    for (std::size_t first = 0, count = 1; first < chosen.size(); first += count, count = 1) {
        const std::size_t t = chosen[first];
        while (first + count < chosen.size() && chosen[first + count] == t + count &&
               voiced(t + count) == voiced(t))
            ++count;
        follow_formants(
            {std::span(poles).subspan(first * models * row, count * models * row), models, row,
             std::span(spacings).subspan(first, count), settings.spacing > 0, rate, times.step},
            std::span(tracks.frequencies).subspan(t * n_formants, count * n_formants),
            std::span(tracks.bandwidths).subspan(t * n_formants, count * n_formants),
            std::span(tracks.confidence).subspan(t, count));
    }
    return tracks;
}

}  // namespace voxform
