#include "bindings.hpp"
#include "voxform/lpc.hpp"

namespace voxform::bindings {
namespace {

py::tuple fit(const Array<double>& signals, std::size_t order, std::size_t frame_length,
              std::size_t hop, bool covariance, const Array<double>& window, std::size_t workers) {
    const LpcSettings settings{order, frame_length, hop,
                               covariance ? LpcMethod::covariance : LpcMethod::autocorrelation};
    const auto length = static_cast<std::size_t>(signals.shape(1));
    const auto frames = static_cast<py::ssize_t>(lpc_frame_count(length, settings));
    Array<double> coefficients({signals.shape(0), frames, static_cast<py::ssize_t>(order)});
    Array<double> variance({signals.shape(0), frames});
    {
        const py::gil_scoped_release release;
        lpc(view(signals), length, settings, view(window), mutable_view(coefficients),
            mutable_view(variance), interruptible(workers));
    }
    return py::make_tuple(coefficients, variance);
}

void bind(py::module_& module) {
    module.def("fit", &fit, py::arg("signals"), py::arg("order"), py::arg("frame_length"),
               py::arg("hop"), py::arg("covariance"), py::arg("window"), py::arg("workers"));
}

const Submodule submodule("lpc", bind);

}  // namespace
}  // namespace voxform::bindings
