#include "bindings.hpp"
#include "voxform/formants.hpp"

namespace voxform::bindings {
namespace {

Array<double> copied(const std::vector<double>& values) {
    return Array<double>(std::ssize(values), values.data());
}

py::tuple track(const Array<float>& signal, double sample_rate, double first_time, double step,
                std::size_t frames, std::size_t n_formants, double spacing, double window_length,
                bool robust, bool keep_unvoiced) {
    FormantTracks tracks;
    {
        const py::gil_scoped_release release;
        tracks = track_formants(
            view(signal), {first_time, step, frames},
            {sample_rate, n_formants, spacing, window_length, robust, keep_unvoiced});
    }
    return py::make_tuple(copied(tracks.frequencies).reshape({frames, n_formants}),
                          copied(tracks.bandwidths).reshape({frames, n_formants}),
                          copied(tracks.pitch), copied(tracks.confidence),
                          copied(tracks.intensity));
}

void bind(py::module_& module) {
    module.def("track", &track, py::arg("signal"), py::arg("sample_rate"), py::arg("first_time"),
               py::arg("step"), py::arg("frames"), py::arg("n_formants"), py::arg("spacing"),
               py::arg("window_length"), py::arg("robust"), py::arg("keep_unvoiced"));
}

const Submodule submodule("formants", bind);

}  // namespace
}  // namespace voxform::bindings
