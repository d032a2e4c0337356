#include <cstdio>
#include <random>
#include <vector>
#include <voxform/tracker.hpp>

int main() {
    std::mt19937 random(0);
    std::normal_distribution<double> noise;
    std::vector<double> signal(8000);
    for (std::size_t n = 2; n < signal.size(); ++n) {
        signal[n] = 1.6 * signal[n - 1] - 0.9 * signal[n - 2] + noise(random);
    }

    voxform::Tracker tracker({.order = 2, .hop = 80});
    const voxform::Track track = tracker.process(signal);  // Call again with the next chunk.
    const std::size_t last = track.coefficients.size() - 2;
    std::printf("%.2f %.2f\n", track.coefficients[last], track.coefficients[last + 1]);
}
