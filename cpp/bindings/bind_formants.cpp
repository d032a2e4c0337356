#include "bindings.hpp"
#include "voxform/formants.hpp"

namespace voxform::bindings {
namespace {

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
    return py::make_tuple(adopt(std::move(tracks.frequencies), {frames, n_formants}),
                          adopt(std::move(tracks.bandwidths), {frames, n_formants}),
                          adopt(std::move(tracks.pitch)), adopt(std::move(tracks.confidence)),
                          adopt(std::move(tracks.intensity)));
}

void bind(py::module_& module) {
    module.def("track", &track, py::arg("signal"), py::arg("sample_rate"), py::arg("first_time"),
               py::arg("step"), py::arg("frames"), py::arg("n_formants"), py::arg("spacing"),
               py::arg("window_length"), py::arg("robust"), py::arg("keep_unvoiced"));
}

const Submodule submodule("formants", bind);

}  // namespace
}  // namespace voxform::bindings
